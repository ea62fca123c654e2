"""Says how firmly a sentence gives a code status. stg_code_statuses.sql lets a status change only on firm words."""

from chartsift.surveillance.cues import CUES

_NEAR_CHARS = 60  # on each side of the status, since a note may have no full stops
_HEADING_CHARS = 30  # a sentence as short as this, such as "DNR/DNI.", only states the status


def firmness(text: str, sentence: tuple[int, int], mention: tuple[int, int]) -> str | None:
    """Return `decided` for news of an order, `recorded` for what the chart has, or `discussed` for talk of either."""
    near = text[max(sentence[0], mention[0] - _NEAR_CHARS) : min(sentence[1], mention[1] + _NEAR_CHARS)]
    if CUES["undecided"].search(near):
        return "discussed"
    if CUES["decided"].search(near):
        return "decided"
    if CUES["discussed"].search(near):
        return "discussed"
    return "recorded" if sentence[1] - sentence[0] <= _HEADING_CHARS or CUES["recorded"].search(near) else None
