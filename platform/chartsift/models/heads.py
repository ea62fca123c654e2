"""Lists what the reader can say of a word. ready/examples/README.md defines each class."""

from itertools import accumulate

NONE = "none"
CONCEPTS = """
    fall injury head_strike witnessed hospital_transfer hospital_return death self_harm infection pressure_injury
    weight_loss drug order_reply dnr full_code code_status hospice advance_directive proxy goals family_contact consent
    refusal pain poor_intake confusion seems_different drowsiness psychosis agitation wandering anxiety memory_loss
    speech_trouble poor_sleep fatigue dementia low_mood alert good_spirits cognitive_score near_fall unsteady weakness
    transfer_help lift immobile limited_weight_bearing independent walking_aid wheelchair walking transfer
""".split()  # noqa: SIM905

# The first class of a head is what an example means when it gives no tag.
HEADS = {
    "concept": [NONE, *CONCEPTS],
    "assertion": ["affirmed", "negated", "past", "possible", "other"],
    "course": [NONE, "worse", "usual", "better", "known", "again", "ended", "ongoing"],
    "action": [NONE, "started", "requested", "given", "changed", "held", "stopped", "refused"],
}

# The model gives a token one row of scores, in which each head has these columns.
COLUMNS = {
    head: slice(end - len(classes), end)
    for (head, classes), end in zip(HEADS.items(), accumulate(map(len, HEADS.values())), strict=True)
}
WIDTH = sum(map(len, HEADS.values()))
