"""Text from a file or a form, made safe to store and to show."""

import re
import unicodedata

_BREAKS = re.compile(r"\s+")
# Colour codes, controls, lone surrogates and invisible marks. The joiners stay: some scripts spell with them.
_UNSAFE = re.compile(
    r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\xad\u200b\u200e\u200f\u202a-\u202e"
    r"\u2060-\u2069\ud800-\udfff\ufeff\ufffe\uffff]"
)


def clean(text: str) -> str:
    """On one line, without outer spaces or control characters, and with accents joined to their letters."""
    if not text.isprintable():
        text = _BREAKS.sub(" ", _UNSAFE.sub("", text))
    return (text if text.isascii() else unicodedata.normalize("NFC", text)).strip()


def excerpt(text: str) -> str:
    """A piece of a file, fit to go in a message."""
    shown = clean(text[:500])
    return f"{shown[:60]}…" if len(shown) > 60 else shown


def quoted(text: str) -> str:
    return f"“{excerpt(text)}”"


def clean_lines(text: str) -> str:
    """Cleans a text that keeps its lines."""
    return "\n".join(map(clean, text.splitlines())).strip()
