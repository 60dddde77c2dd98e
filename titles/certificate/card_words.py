"""What a card says. Pages need it without the libraries that draw it."""

import zlib
from typing import NamedTuple

from titles.rules.replay import Title


class Card(NamedTuple):
    """All that is on a card's picture."""

    site: str
    name: str
    country: str  # a code, which chooses the forms of Chinese characters
    number: int
    title: Title
    details: str
    demo: bool

    @property
    def stamp(self) -> str:
        """Changes with the picture. In its address, it makes other sites fetch a new one."""
        return f"{zlib.crc32(repr(self).encode()):x}"
