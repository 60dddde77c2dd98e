"""Which texts of a result, such as teams' names, would name someone whom the public may not see."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from registry.core import bulk
from registry.models import NameWord
from registry.models.players import shown
from registry.scoring.names import folded_words, spelling_key
from registry.scoring.scrubbing import ERASED, is_wide

_LONGEST_NAME = 4  # in words, or in Chinese, Japanese or Korean characters
_FOUND_WITHIN = 4  # letters. A shorter word of a name counts only as a whole word


def _pieces(text: str) -> list[str]:
    """Its words. Each Chinese, Japanese or Korean character is one, since those are written without gaps."""
    return folded_words(text if text.isascii() else "".join(f" {c} " if is_wide(c) else c for c in text))


def has_word_of(text: str, private: Iterable[str], public: Iterable[str]) -> bool:
    """Whether it has a word of the `private` names and ids that the `public` names beside it do not show anyway."""
    words = {word for name in private for word in _pieces(name)} - {word for name in public for word in _pieces(name)}
    own = _pieces(text) if words else []
    telling = (word for word in words if len(word) > 1 or is_wide(word))
    return any(word in own or (len(word) >= _FOUND_WITHIN and word in "".join(own)) for word in telling)


def _runs(text: str) -> Iterator[list[str]]:
    words = _pieces(text)
    return (words[start:end] for end in range(len(words) + 1) for start in range(max(end - _LONGEST_NAME, 0), end))


def naming_anyone(texts: Collection[str]) -> set[str]:
    """The texts that hold the whole name of any player who is not public, or held that of one who was erased.

    A name of one word counts only if its player is hidden: among all who never earned, nearly any word is a user name.
    """
    found, having = {text for text in texts if ERASED in text}, defaultdict(set)
    for text in texts:
        for run in _runs(text):
            having[spelling_key(" ".join(run))].add((text, len(run) > 1))
    for keys in bulk.chunks(having):
        named = NameWord.objects.filter(~shown("player__"), word__in=keys)
        for key, hidden in named.values_list("word", "player__hidden").distinct():
            found |= {text for text, several_words in having[key] if hidden or several_words}
    return found
