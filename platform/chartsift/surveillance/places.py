"""Finds where a fall happened, from the places that its sentence names."""

from chartsift.surveillance.cues import PLACES


def place_of(text: str, sentence: tuple[int, int], fall: tuple[int, int]) -> str | None:
    """Return the place that is named nearest to a fall's words. One that follows them is preferred."""
    named = (
        (match.end() <= fall[0], abs(match.start() - fall[0]), place)
        for place, words in PLACES.items()
        for match in words.finditer(text, *sentence)
    )
    return min(named, default=(None,))[-1]
