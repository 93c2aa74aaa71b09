"""What a run adds up to: its timeline, compactions, rules and cost."""
