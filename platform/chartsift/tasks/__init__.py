"""Task files: what to look for."""
