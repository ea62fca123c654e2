"""Reads how a drug is dosed from the words around its name."""

import re

from chartsift.surveillance.cues import CUES

_LEAD_CHARS = 40  # before a name, for words such as "one PRN dose of"
_ORDER_CHARS = 300  # after a name, for the rest of an order's text
# An EHR puts an order's instructions in a sentence of their own, after the drug's strength.
_INSTRUCTIONS = re.compile(r"\s*(give|take|inject|insert|instill|apply|place)\b(\.\d|[^.\n])*", re.I)


def dosing(text: str, sentence: tuple[int, int], start: int, next_drug: int, note_type: str) -> str | None:
    """Return `prn`, `prn renewal`, `prn follow-up` or `scheduled` for the drug named at `start`, if the note says.

    A follow-up is the note in which an EHR records whether a PRN dose worked.
    """
    if CUES["prn_follow_up"].search(f"{note_type}\n{text[max(0, start - _LEAD_CHARS) : start + _ORDER_CHARS]}"):
        return "prn follow-up"
    instructions = _INSTRUCTIONS.match(text, sentence[1], start + _ORDER_CHARS)
    end = instructions.end() if instructions else sentence[1]
    own = text[start:end] if end <= next_drug else CUES["dosing_lead"].sub("", text[start:next_drug])
    if lead := CUES["dosing_lead"].search(text, max(sentence[0], start - _LEAD_CHARS), start):
        own = lead[0]
    if CUES["prn"].search(own):
        return "prn renewal" if CUES["renewal"].search(text, *sentence) else "prn"
    return "scheduled" if CUES["scheduled"].search(own) else "prn" if CUES["prn"].search(note_type) else None


def gives_old_dose(text: str, start: int, end: int) -> bool:
    """Tell whether an order says what the dose was before, as in "Seroquel 25 mg at bedtime, was 50 mg"."""
    return bool(CUES["old_dose"].search(text, start, end))
