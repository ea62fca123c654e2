"""A site's labels: reading, merging, splitting and correcting them."""
