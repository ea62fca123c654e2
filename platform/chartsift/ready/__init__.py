"""Trains the ready-made models that ship in the package: `python -m chartsift.ready`. No command imports this."""
