"""Dagster assets: each calls one step and reports counts."""
