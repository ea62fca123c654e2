"""The warehouse's SQL models, one a file."""
