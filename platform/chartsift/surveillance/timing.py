"""Reads the day and the time of day that a note gives an event. stg_event_reports.sql turns them into dates."""

import re
from collections.abc import Iterable

from chartsift.surveillance.cues import CUES
from chartsift.text.patterns import last_match

_WEEKDAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_COUNTS = ["one", "two", "three", "four", "five", "six"]
_LATE_ENTRY_CHARS = 1000  # how far before an event its heading may be
_LEAD_CHARS = 50  # before a time, for the words that say whose it is
_CLAUSE_BREAK = re.compile(r"[,;]| (?:and|then) ", re.I)


def said_day(text: str, sentence: tuple[int, int], mention: tuple[int, int]) -> str | None:
    """Return the day that the event's sentence names, or else the day of the late entry that it is in."""
    days = [day for day in CUES["day"].finditer(text, *sentence) if _dates_the_event(day, sentence, mention)]
    heading = last_match(CUES["late_entry"], text[max(0, mention[0] - _LATE_ENTRY_CHARS) : mention[1]])
    late_day = heading and (last_match(CUES["day"], heading[0]) or re.search(r"\d+-\d+$", heading[0]))
    day = _nearest(days, mention)
    if late_day and not (day and re.search(r"\d", day[0])):  # "this evening" in a late entry is that day's
        day = late_day
    return _day_codes(day[0].lower()) if day and day[0].isascii() else None


def is_history(text: str, mention: tuple[int, int]) -> bool:
    """Tell whether the words that follow an event put it long ago or before admission, as in "fell last month"."""
    return bool(CUES["history"].search(re.split(r"[,;.\n]| and ", text[mention[0] : mention[1] + 30])[0]))


def said_time(text: str, sentence: tuple[int, int], mention: tuple[int, int]) -> str | None:
    """Return the clock time nearest to the event in its sentence, as `15:45`. A bare 3:45 gives both that it can be."""
    clocks = [clock for clock in CUES["clock"].finditer(text, *sentence) if _times_the_event(clock, sentence, mention)]
    if not (clock := _nearest(clocks, mention)):
        return None
    words, digits = clock[0].lower(), re.sub(r"\D", "", clock[0])
    hour, minute = divmod(int(digits), 100) if len(digits) > 2 else (int(digits), 0)
    if hour <= 12 and words[-1] in "amp":
        hours = [hour % 12 + 12 * ("p" in words)]
    elif 1 <= hour <= 12 and words[0] != "0" and not re.fullmatch(r"\d{4}", words):
        hours = [hour % 12, hour % 12 + 12]
    else:
        hours = [hour]
    return " ".join(f"{hour:02}:{minute:02}" for hour in hours)


def _between(match: re.Match[str], mention: tuple[int, int]) -> str:
    return match.string[min(match.end(), mention[1]) : max(match.start(), mention[0])]


def _nearest(matches: Iterable[re.Match[str]], mention: tuple[int, int]) -> re.Match[str] | None:
    """Return the match with the fewest clause breaks between it and the mention, and then the fewest characters."""
    gaps = {match: _between(match, mention) for match in matches}
    return min(gaps, key=lambda match: (len(_CLAUSE_BREAK.findall(gaps[match])), len(gaps[match])), default=None)


def _times_the_event(clock: re.Match[str], sentence: tuple[int, int], mention: tuple[int, int]) -> bool:
    """Tell whether a time can be the event's own, unlike that of "MD notified at 1545"."""
    lead = max(clock.start() - _LEAD_CHARS, sentence[0] if clock.start() < mention[0] else mention[1])
    return not CUES["before_another_time"].search(clock.string, lead, clock.start())


def _dates_the_event(day: re.Match[str], sentence: tuple[int, int], mention: tuple[int, int]) -> bool:
    """Tell whether a day is in the event's own clause or opens the sentence, and is no score such as 4/10."""
    before, between = day.string[sentence[0] : day.start()], _between(day, mention).removeprefix(", when")
    opens = len(re.findall(r"\w+", before)) <= 1 and not re.search("[,;]", before)
    if day.start() <= mention[0] and not between.strip(" '’sS"):  # as in "since Sunday's fall"
        return True
    if CUES["before_another_day"].search(before) or len(between) > 80 or (re.search("[,;]", between) and not opens):
        return False
    return "/" not in day[0] or opens or len(between.split()) <= 1 or bool(CUES["before_a_date"].search(before))


def _day_codes(day: str) -> str:
    """Return `night`, a count of days ago, a weekday as `w1`, a date as `03-15`, or a day of the month as `m15`.

    A date in numbers comes again with its day first, as `d15-03`. `shift` is today, unless the note is written in the
    small hours.
    """
    numbers = [int(number) for number in re.findall(r"\d+", day)]
    if day in ("today", "this morning", "this am"):
        return "0"
    if day.startswith(("this", "tonight")):
        return "shift"
    if re.search("night|nite|noc|evening", day) and day[:3] not in _WEEKDAYS:
        return "night"
    if day.startswith("yest"):
        return "1"
    if re.search(r"\bdays?\b", day):
        return str(numbers[0] if numbers else _COUNTS.index(day.split()[0]) + 1)
    if weekday := next((at for at, name in enumerate(_WEEKDAYS, 1) if day.removeprefix("on ").startswith(name)), None):
        return f"w{weekday}"
    if month := next((at for at, name in enumerate(_MONTHS, 1) if name in day), None):
        return f"{month:02}-{numbers[0]:02}"
    if len(numbers) == 1:
        return f"m{numbers[0]:02}"
    first, second = numbers[1:] if numbers[0] > 31 else numbers[:2]
    return f"{second:02}-{first:02}" if first > 12 else f"{first:02}-{second:02} d{second:02}-{first:02}"
