"""Notes in: reading exports, merging them, and cutting each note into sections and sentences."""
