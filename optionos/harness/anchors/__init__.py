"""Anchors: rules that an agent opens by key. `anchor get` must start fast, so its modules import very little."""
