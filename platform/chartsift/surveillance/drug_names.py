"""Finds the ingredient that a drug's name stands for: a generic name, a brand or a misspelling of either."""

import re
from collections.abc import Iterable, Iterator
from string import ascii_lowercase

from chartsift.core.grouping import group_by

_NAME_WORDS = 3  # in the longest name
_CONTEXT_CHARS = 30  # on each side of a span, for the rest of a name
# Shorter names than these lie too close to other drugs and to ordinary words to be corrected.
_SHORTEST_BY_SOUND, _SHORTEST_BY_SLIP, _SHORTEST_BY_WRONG_LETTER = 6, 7, 9
_EVERYDAY_WORDS = {"intermezzo", "soma", "sonata", "versed"}  # brands only where a model says that they are drugs
_SOUNDS = [("ph", "f"), ("^x", "z"), ("c(?=[eiy])|z", "s"), ("qu?|c", "k"), ("e$", ""), ("y", "i"), (r"(.)\1", r"\1")]

_WORD = re.compile(r"[^\W\d_]+|\d+")
_WITHIN_NAME = re.compile(r"[ \t\xa0]*([-/'’#]|no\.? ?#?|number )?[ \t\xa0]*", re.I)
_NUMBER_SIGN = re.compile(r"(no\.? ?#?|number )\s?\d", re.I)
# So "Tylenol 3 times" and "Tylenol 4:30 pm" are not Tylenol #3 and #4.
_AMOUNT_OR_TIME = re.compile(
    r"[-:./,]\d| ?(x|times|tab|cap|pill|dose|m?gm?s?\b|gram|ml|h(ou)?r|h\b|day|week|night|"
    r"[ap]\.?m\b|o.?clock|(to|or|of) \d)",
    re.I,
)
_BEFORE_FORM = (  # what may stand between a name and its form
    r"(?:[-\s()]|,(?= ?\d)|[\d.]+ ?%?|(?:sulfate|hcl|extra|strength|anti|itch|one|two|drops?|gtts?|solution|soln"
    r"|instill|in|into|to|the|each|both|left|right|[lr])\b)"
)
_LOCAL_FORMS = {
    "ophthalmic": r"(eye|eyes|eyedrops?|ophth\w*|opth\w*|ou|os)\b(?!.{0,80}\b(sublingual\w*|sl|tongue|secretions)\b)",
    "topical": r"(cream|crm|ointment|oint|lotion|gel(?![- ]?(cap|tab))|topical|topically|external)\b"
    r"(?!.{0,30}\b(patch|transdermal|rectal\w*)\b)",
}
# As gels and creams, these are meant to reach the whole body.
_ABSORBED = {"diazepam", "haloperidol", "lorazepam", "oxybutynin", "promethazine", "scopolamine"}
_FORM_AFTER = {form: re.compile(rf"{_BEFORE_FORM}{{0,24}}+{words}", re.I) for form, words in _LOCAL_FORMS.items()}
_FORM_BEFORE = re.compile(r"\b(ophthalmic|topical) \Z", re.I)


class DrugNames:
    """The names of drugs, and the high-risk class of each ingredient that has one."""

    def __init__(
        self, brands: dict[str, tuple[str, ...]], others: Iterable[str], high_risk: dict[str, tuple[str, ...]]
    ) -> None:
        """Where two entries claim a name or an ingredient, the first has it."""
        listed = {_key(drug): drug.lower() for drug in others}
        listed |= {_key(name): drug.lower() for drug, names in reversed(brands.items()) for name in (drug, *names)}
        self.classes = {
            listed.get(_key(drug), drug.lower()): name for name, drugs in reversed(high_risk.items()) for drug in drugs
        }
        self._ingredients = {_key(drug): drug for drug in self.classes} | listed
        self._by_sound = group_by(self._ingredients, _sound)
        self._first_words = {name.split()[0] for name, drug in self._ingredients.items() if drug in self.classes}
        self._long_names = {name.split()[0] for name in self._ingredients if " " in name}  # by their first words
        self._corrections: dict[str, str | None] = {}

    def ingredient(self, text: str, start: int, end: int) -> str | None:
        """Return the ingredient of the drug that a span names. A combination gives its high-risk one.

        The words beside the span count: "Aleve" before "PM" is diphenhydramine, and "atropine" before "eye drops" is
        `ophthalmic atropine`, which is in no class.
        """
        around = self._names(text, max(0, start - _CONTEXT_CHARS), end + _CONTEXT_CHARS)
        names = [(first, last, drug) for first, last, drug in around if first < end and last > start]
        # Beside a known name, only the other part of a combination can be a misspelt drug.
        is_known = any(drug for _, _, drug in names)
        named = [
            self._in_its_form(drug, text, first, last)
            for first, last, listed in names
            if listed or not is_known or {"-", "/"} & {text[first - 1 : first], text[last : last + 1]}
            if (drug := listed or self._misspelt(text[first:last].lower()))
        ]
        return max(named, key=self.classes.__contains__, default=None)

    def high_risk_names(self, text: str) -> Iterator[tuple[int, int]]:
        """Yield the start and end of each correctly spelt name of a high-risk drug."""
        if self._first_words.isdisjoint(_WORD.findall(text.lower())):
            return
        for word in _WORD.finditer(text):
            if (key := word[0].lower()) in self._first_words and key not in _EVERYDAY_WORDS:
                start, end, drug = next(self._names(text, word.start(), word.end() + _CONTEXT_CHARS))
                if drug in self.classes:
                    yield start, end

    def _names(self, text: str, start: int, end: int) -> Iterator[tuple[int, int, str | None]]:
        """Yield the longest name at each place with its ingredient, and each other word with None."""
        signs = {sign.start() for sign in _NUMBER_SIGN.finditer(text, start, end + _CONTEXT_CHARS)}
        words = [word for word in _WORD.finditer(text, start, end) if word.start() not in signs]
        while words:
            name, key = words[:1], words[0][0].lower()
            if key in self._long_names:
                name = next((words[:n] for n in range(_NAME_WORDS, 1, -1) if self._is_name(text, words[:n], n)), name)
                key = " ".join(word[0] for word in name).lower()
            words = words[len(name) :]
            yield name[0].start(), name[-1].end(), self._ingredients.get(key)

    def _is_name(self, text: str, words: list[re.Match[str]], size: int) -> bool:
        if len(words) < size or " ".join(word[0] for word in words).lower() not in self._ingredients:
            return False
        gaps = [text[words[at - 1].end() : words[at].start()] for at in range(1, size)]
        is_bare_number = words[-1][0].isdigit() and gaps[-1] != "" and not gaps[-1].strip(" \t\xa0-/")
        is_amount = is_bare_number and _AMOUNT_OR_TIME.match(text, words[-1].end())
        return all(map(_WITHIN_NAME.fullmatch, gaps)) and not is_amount

    def _in_its_form(self, drug: str, text: str, start: int, end: int) -> str:
        """Name a high-risk drug's eye drops or cream apart, since they act only where they are put."""
        if drug not in self.classes or drug in _ABSORBED:
            return drug
        after = text[end : end + 200].partition("\n")[0]
        before = _FORM_BEFORE.search(text, max(0, start - _CONTEXT_CHARS), start)
        words = f"{before[1]} {after}" if before else after
        return next((f"{form} {drug}" for form, pattern in _FORM_AFTER.items() if pattern.match(words)), drug)

    def _misspelt(self, word: str) -> str | None:
        """Return the one ingredient with a name that sounds like the word or is one typing slip from it, if any."""
        if not _SHORTEST_BY_SOUND <= len(word) <= _CONTEXT_CHARS:
            return None
        if word not in self._corrections:
            alike = [name for name in self._by_sound.get(_sound(word), ()) if abs(len(name) - len(word)) <= 1]
            slips = [name for name in _slips(word) if len(name) >= _SHORTEST_BY_SLIP and name in self._ingredients]
            near = {self._ingredients[name] for name in alike + slips}
            self._corrections[word] = near.pop() if len(near) == 1 else None
        return self._corrections[word]


def _key(name: str) -> str:
    return " ".join(_WORD.findall(name.lower())) or "?"


def _sound(name: str) -> str:
    """Spell a name as it sounds. Its first vowel is kept, and later ones, which people guess at, are made alike."""
    for letters, sound in _SOUNDS:
        name = re.sub(letters, sound, name)
    return re.sub(r"(?<=[aeiou])([^aeiou]+)[aeiou]", r"\1a", name)


def _slips(word: str) -> Iterator[str]:
    """Yield the word with an inner letter dropped, swapped with the next, added or, in a long word, replaced."""
    for at in range(1, len(word)):
        head, tail = word[:at], word[at:]
        yield from (head + letter + tail for letter in ascii_lowercase)
        if len(tail) > 1:
            yield from (head + tail[1:], head + tail[1] + tail[0] + tail[2:])
            if len(word) >= _SHORTEST_BY_WRONG_LETTER:
                yield from (head + letter + tail[1:] for letter in ascii_lowercase)
