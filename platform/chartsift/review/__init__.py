"""The review queue and the files that people decide in."""
