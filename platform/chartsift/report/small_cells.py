"""Decides which counts a shareable report may show. None stands for a hidden one.

A count of 0 to 10 is hidden, so that a hidden cell is not known to be 1 or more. A total is shown only where, for each
hidden cell under it, one person could have been in another hidden cell and the page would show the same numbers.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

SMALL = 10


class Counts(NamedTuple):
    """One facility in one period."""

    residents: int
    with_m: Sequence[int]  # residents with each M mentioned
    with_all: int
    falls: int


class Shown(NamedTuple):
    residents: int | None
    with_m: Sequence[int | None]
    with_all: int | None
    falls: int | None


def share(part: int, whole: int) -> int | None:
    """With the whole on the page, the rest is a cell too."""
    return part if min(part, whole - part) > SMALL else None


def answers_shown(counts: Mapping[str, int]) -> dict[str, int]:
    """Of answers that add up to a known whole. The commonest is kept back, so small ones are lost in the remainder."""
    ranked = sorted(counts, key=lambda answer: (-counts[answer], answer))
    return {answer: counts[answer] for answer in ranked[1:] if counts[answer] > SMALL}


def table_shown(rows: Sequence[Counts]) -> tuple[list[Shown], Shown]:
    """The facilities of one period, and their total."""
    shown = [_row(row) for row in rows]
    sizes = [row.residents for row in rows]
    residents = _total(sizes, [lambda n: n <= SMALL] * len(rows))
    if residents is None:
        return shown, Shown(None, [None] * len(rows[0].with_m), None, None)

    def with_m(column: Sequence[int]) -> int | None:
        pooled = [(part, whole) for part, whole in zip(column, sizes, strict=True) if share(part, whole) is None]
        if pooled and share(*map(sum, zip(*pooled, strict=True))) is None:
            return None
        return _total(column, [partial(_hidden_share, whole) for whole in sizes])

    return shown, Shown(
        residents,
        [with_m(column) for column in zip(*(row.with_m for row in rows), strict=True)],
        None if any(row.with_all is None for row in shown) else sum(row.with_all for row in rows),
        _total([row.falls for row in rows], [partial(_hidden_falls, whole) for whole in sizes]),
    )


def _row(row: Counts) -> Shown:
    with_m = [share(part, row.residents) for part in row.with_m]
    # Beside the Ms, "all four" gives away how many have one M but not all, and bounds how many lack several.
    fewest = sum(row.with_m) - (len(row.with_m) - 1) * row.residents
    apart = None not in with_m and min(row.with_all, min(row.with_m) - row.with_all, row.with_all - fewest) > SMALL
    return Shown(
        row.residents if row.residents > SMALL else None,
        with_m,
        row.with_all if apart else None,
        None if _hidden_falls(row.residents, row.falls) else row.falls,
    )


def _hidden_share(whole: int, part: int) -> bool:
    return part <= whole and share(part, whole) is None


def _hidden_falls(residents: int, falls: int) -> bool:
    return min(residents, falls) <= SMALL


def _total(values: Sequence[int], hides: Sequence[Callable[[int], bool]]) -> int | None:
    """`hides` says for each cell whether it could hold a value and be hidden."""
    hidden = {i for i, value in enumerate(values) if hides[i](value)}
    can_rise = {i for i in hidden if hides[i](values[i] + 1)}
    can_drop = {i for i in hidden if values[i] > 1 and hides[i](values[i] - 1)}
    movable = all((i in can_rise and can_drop - {i}) or (i in can_drop and can_rise - {i}) for i in hidden)
    return sum(values) if not hidden or (movable and sum(values[i] for i in hidden) > SMALL) else None
