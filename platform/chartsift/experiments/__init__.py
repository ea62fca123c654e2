"""Grids of variants and seeds, and the statistics that compare them."""
