"""Immutable tables and the warehouse."""
