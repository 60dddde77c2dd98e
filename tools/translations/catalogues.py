"""Reads, checks, refreshes and compiles the catalogues with Babel, so nobody needs gettext's programs."""

import re
from collections.abc import Iterator, Sequence
from io import BytesIO
from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po
from django.conf import settings
from django.utils.translation import to_locale

from tools.translations.sources import ROOT

TRANSLATED = [code for code, _ in settings.LANGUAGES if code != settings.LANGUAGE_CODE]
_PLACEHOLDER_OR_TAG = re.compile(r"%\(\w+\)[sd]|%%|%|</?\w[^>]*>")


def path_of(language: str, suffix: str = ".po") -> Path:
    return ROOT / "wbfpoints/locale" / to_locale(language) / f"LC_MESSAGES/django{suffix}"


def read(language: str) -> Catalog:
    with path_of(language).open("rb") as file:
        return read_po(file, abort_invalid=True)


def compiled(catalogue: Catalog) -> bytes:
    write_mo(file := BytesIO(), catalogue)
    return file.getvalue()


def forms(text: str | Sequence[str] | None) -> list[str]:
    """A message's singular and any plurals."""
    return [text] if isinstance(text, str) else list(text or ())


def faults(catalogue: Catalog, wanted: Catalog) -> Iterator[str]:
    """What keeps `catalogue` from being a whole translation of `wanted`."""
    have, want = ({(m.context, *forms(m.id)): m for m in each if m.id} for each in (catalogue, wanted))
    yield from (f"missing: {key[1]}" for key in want if key not in have)
    for key, message in have.items():
        marks = sorted(_PLACEHOLDER_OR_TAG.findall(forms(message.id)[-1]))
        if key not in want:
            yield f"stale: {key[1]}"
        elif not message.string or not all(forms(message.string)):
            yield f"missing: {key[1]}"
        elif message.fuzzy:
            yield f"fuzzy: {key[1]}"
        elif any(sorted(_PLACEHOLDER_OR_TAG.findall(form)) != marks for form in forms(message.string)):
            yield f"placeholders or tags differ: {key[1]}"


def refresh(language: str, wanted: Catalog) -> None:
    catalogue = read(language)
    catalogue.update(wanted, update_creation_date=False)
    with path_of(language).open("wb") as file:
        write_po(file, catalogue, width=0, ignore_obsolete=True, include_lineno=False)
    path_of(language, ".mo").write_bytes(compiled(read(language)))
