"""Model weights and raw model calls."""
