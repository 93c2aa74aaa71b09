"""Optional polish by a language model: suggestions that the author accepts or rejects."""
