"""A person's names and ids in text that people typed.

A full name that nobody else has means them. One word or an id may not, so the preview lists each text with one.
"""

import re
from collections.abc import Callable, Collection, Iterable
from functools import cache
from pathlib import Path
from typing import Any

from django.apps import apps
from django.conf import settings

from registry.scoring.names import WORD
from registry.scoring.packing import digest
from registry.scoring.ranking import Member
from registry.scoring.scrubbing import ERASED, Scrub, is_wide
from titles.standings import effects

_AROUND = 70  # letters of a long text that are shown on each side


@cache
def _site_text() -> str:
    """The site's pages in all its languages, and the words that it knows in files. They serve as a dictionary."""
    templates: Any = settings.TEMPLATES[0]["DIRS"]
    files = [*Path(templates[0]).rglob("*.*"), *Path(apps.get_app_config("wbfpoints").path).glob("locale/*/*/*.po")]
    files += [Path(settings.MANUAL, "api.md"), Path(apps.get_app_config("registry").path, "scoring/words.toml")]
    return " ".join(path.read_text("utf-8") for path in files).casefold()


@cache
def _site_words() -> frozenset[str]:
    return frozenset(WORD.findall(_site_text()))


def is_ordinary(term: str) -> bool:
    """Whether it is a common word or a short number, such as "late" or "12"."""
    if all(map(is_wide, term)):
        return len(term) < 2 or term in _site_text()
    if term.isalpha():
        return len(term) < 3 or term.casefold() in _site_words()
    return len(term) < (5 if term.isdigit() else 4)


def single_words(written: Iterable[Member]) -> set[Member]:
    """Each id, and each name of one word, on its own. A single letter or digit identifies nobody."""
    found = {one for who in written for one in (Member(who.id, ""), Member("", who.name)) if len(one.name.split()) < 2}
    return {one for one in found if len(term_of(one)) > 1}


def term_of(one: Member) -> str:
    return one.id or one.name


def apart_from(
    parts: Collection[str], reword: Callable[[str], str], quoted: Callable[[str], str] = str
) -> Callable[[str], str]:
    """Rewords all of a text but these parts of it, which are given to `quoted`."""
    either = "|".join(map(re.escape, sorted(parts, key=len, reverse=True))) or "(?!)"
    pattern = re.compile(rf"(?<![a-z0-9])({either})(?![a-z0-9])", re.IGNORECASE)
    return lambda text: "".join((quoted if n % 2 else reword)(part) for n, part in enumerate(pattern.split(text)))


class Mentions:
    """What becomes of each text. It is `tied` if it is about the person, or about an event that they played in.

    A name or id that someone else has too goes only from tied texts. An ordinary word goes from none.
    The secretary can reverse either for any text, by its key in `spare` or `erase_too`.
    """

    def __init__(
        self,
        written: Collection[Member],
        others: Collection[str],
        namesakes: bool,
        spare: Collection[str],
        erase_too: Collection[str],
    ) -> None:
        """`written` are their names and ids, and `others` are other people's that contain one of those."""
        self._spare, self._erase_too = spare, erase_too
        full = [Member("", who.name) for who in written if len(who.name.split()) > 1]
        words = single_words(written)
        rare = {one for one in words if not is_ordinary(term_of(one))}
        shared = {word for other in others for word in (other.casefold(), *other.casefold().split())}
        own = {one for one in rare if term_of(one).casefold() not in shared and not (namesakes and one.name)}
        longer = [other for other in others if other.casefold() not in {term_of(one).casefold() for one in words}]

        def scrub(names: list[Member], single: set[Member]) -> Callable[[str], str]:
            first, then = Scrub(names), Scrub(single, short_too=True)

            def scrubbed(text: str) -> str:
                text = first(text)
                if then(text) == text:
                    return text
                return apart_from([other for other in longer if other.casefold() in text.casefold()], then)(text)

            return scrubbed

        sure = [] if namesakes else full
        self._full_names = {True: Scrub(full), False: Scrub(sure)}
        self.tied, self.anywhere, self._all = scrub(full, rare), scrub(sure, own), scrub(full, words)
        # For the warnings and file names of other people's results, which the preview does not list.
        self.unlisted = scrub(sure, {one for one in own if not re.fullmatch("[A-Za-z]+", term_of(one))})

    def are_in(self, text: str) -> bool:
        return self._all(text) != text

    def reworded(self, text: str, tied: bool = False) -> str:
        if _key(text) in self._erase_too:
            return self._all(text)
        return self._full_names[tied](text) if _key(text) in self._spare else self._by_default(text, tied)

    def _by_default(self, text: str, tied: bool) -> str:
        return self.tied(text) if tied else self.anywhere(text)

    def tell(self, texts: Iterable[tuple[str, bool]]) -> None:
        """Lists these texts in the preview, with their tick boxes. Each comes with whether it is tied."""
        going, staying = set(), set()
        for text, tied in dict.fromkeys(texts):
            usual, label = self._by_default(text, tied), f"The text “{_excerpt(text, self._all(text))}”"
            if usual != self._full_names[tied](text):
                effects.offer("spare", _key(text), label)
            if usual != self._all(text):
                effects.offer("erase_too", _key(text), label)
            new = self.reworded(text, tied)
            if new != text:
                going.add(text)
            if new != self._all(text):
                staying.add(text)
        if going:
            effects.warn(f"Reasons and other texts from which their name or id is taken out: {len(going):,}.")
        if staying:
            effects.warn(
                f"Texts that keep a word which is also their name or id: {len(staying):,}. See the list above."
            )


def _key(text: str) -> str:
    return f"text:{digest(text)}"


def _excerpt(text: str, scrubbed: str) -> str:
    """From a little before the first mention to a little after the last."""
    start = max(scrubbed.index(ERASED) - _AROUND, 0)
    end = len(text) - len(scrubbed.rpartition(ERASED)[2]) + _AROUND
    return f"{'…' if start else ''}{text[start:end]}{'…' if end < len(text) else ''}"
