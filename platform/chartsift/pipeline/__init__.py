"""The steps that assets run, and what is stale."""
