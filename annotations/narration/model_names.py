"""The speech models on offer. Any other Whisper model on Hugging Face or in a folder works too."""

import os
import re

DEFAULT_MODEL = "openai/whisper-small"
MODELS = {
    DEFAULT_MODEL: "Accurate, and keeps up with speech on two cores (970 MB download)",
    "openai/whisper-large-v3-turbo": "The most accurate, above all outside English; wants a GPU or many cores (1.6 GB)",
    "openai/whisper-base": "For slow machines; makes more mistakes (290 MB)",
}


def model_name(chosen: str | None) -> str:
    """The model in force: the one chosen, else OPTIONOS_MODEL, else the default. `small` is short for OpenAI's."""
    name = (chosen or os.environ.get("OPTIONOS_MODEL") or DEFAULT_MODEL).strip()
    short = re.fullmatch(r"(tiny|base|small|medium|large)(\.en|-v\d|-v3-turbo)?", name)
    return f"openai/whisper-{name}" if short else name
