"""Turns Whisper weights as OpenAI publishes them into CTranslate2's 8-bit format, with no PyTorch."""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec
from safetensors import safe_open

# Where each of CTranslate2's parts gets its tensors. It wants some projections stacked into one matrix.
LAYER_PARTS = {
    "self_attention.layer_norm": ["self_attn_layer_norm"],
    "self_attention.linear.0": ["self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"],
    "self_attention.linear.1": ["self_attn.out_proj"],
    "ffn.layer_norm": ["final_layer_norm"],
    "ffn.linear_0": ["fc1"],
    "ffn.linear_1": ["fc2"],
}
CROSS_ATTENTION_PARTS = {
    "attention.layer_norm": ["encoder_attn_layer_norm"],
    "attention.linear.0": ["encoder_attn.q_proj"],
    "attention.linear.1": ["encoder_attn.k_proj", "encoder_attn.v_proj"],
    "attention.linear.2": ["encoder_attn.out_proj"],
}


def convert(source: Path, target: Path) -> None:
    config, generation, tokenizer = (
        json.loads((source / f"{name}.json").read_bytes()) for name in ("config", "generation_config", "tokenizer")
    )
    spec = WhisperSpec(
        config["encoder_layers"],
        config["encoder_attention_heads"],
        config["decoder_layers"],
        config["decoder_attention_heads"],
    )
    fill_weights(spec, source / "model.safetensors")
    spec.register_vocabulary(vocabulary(tokenizer, config["vocab_size"]))
    spec.config.suppress_ids = generation.get("suppress_tokens") or []
    spec.config.suppress_ids_begin = generation.get("begin_suppress_tokens") or []
    spec.config.lang_ids = sorted(generation.get("lang_to_id", {}).values())
    if "alignment_heads" in generation:
        spec.config.alignment_heads = generation["alignment_heads"]
    spec.validate()
    spec.optimize(quantization="int8_float32")
    spec.save(str(target))
    shutil.copy(source / "tokenizer.json", target)


def fill_weights(spec: Any, file: Path) -> None:
    def tensor(name: str) -> Any:
        # Opened anew each time, so that the file is never in memory whole. Whisper was trained in 16 bits.
        with safe_open(file, framework="numpy") as weights:  # type: ignore[no-untyped-call,unused-ignore]
            if name.endswith("k_proj.bias"):  # keys have none
                return np.zeros(weights.get_slice(f"model.{name[:-4]}weight").get_shape()[0], np.float16)
            return weights.get_tensor(f"model.{name}").astype(np.float16)

    places = {name: [name] for name in ("encoder.conv1", "encoder.conv2", "encoder.layer_norm", "decoder.layer_norm")}
    for side, layer_parts in (("encoder", LAYER_PARTS), ("decoder", LAYER_PARTS | CROSS_ATTENTION_PARTS)):
        getattr(spec, side).position_encodings.encodings = tensor(f"{side}.embed_positions.weight")
        for number in range(len(getattr(spec, side).layer)):
            for place, names in layer_parts.items():
                places[f"{side}.layer.{number}.{place}"] = [f"{side}.layers.{number}.{name}" for name in names]
    for place, names in places.items():
        part = spec
        for step in place.split("."):
            part = part[int(step)] if step.isdigit() else getattr(part, step)
        fields = ("gamma", "beta") if place.endswith("layer_norm") else ("weight", "bias")
        for field, kind in zip(fields, ("weight", "bias"), strict=True):
            setattr(part, field, np.concatenate([tensor(f"{name}.{kind}") for name in names]))
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = tensor("decoder.embed_tokens.weight")


def vocabulary(tokenizer: dict[str, Any], size: int) -> list[str]:
    names = {number: token for token, number in tokenizer["model"]["vocab"].items()}
    names |= {added["id"]: added["content"] for added in tokenizer["added_tokens"]}
    # Older tokenizer files stop before the timestamps.
    return [names.get(number, f"<|{(number - len(names)) / 50:.2f}|>") for number in range(size)]
