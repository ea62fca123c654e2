"""Tells a trained adapter from a folder that holds none."""

from pathlib import Path

from chartsift.models.local import ADAPTER_FILES


def adapter_in(folder: Path | None) -> Path | None:
    """None for a base model's folder, and for the weights of a phase that trained nothing."""
    return folder if folder and (folder / ADAPTER_FILES[0]).exists() else None
