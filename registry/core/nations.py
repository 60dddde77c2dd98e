"""Nations' names in the reader's language."""

from functools import cache

from anyascii import anyascii
from babel import Locale
from django.conf import settings
from django.utils.translation import get_language, gettext, to_locale

from registry.scoring.countries import COUNTRIES, ISO_CODES

# These come from our catalogues: Babel lacks the first four, and does not call the others as bridge does.
OWN_NAMES = ("ENG", "NIR", "SCO", "WAL", "CGO", "COD", "GBR", "HKG", "KOR", "MAC", "MYA", "PLE", "TPE")


def nations() -> dict[str, str]:
    """Each nation's name by its code, in the order of the names. In Chinese, that is the order of their pinyin."""
    return _nations(get_language() or settings.LANGUAGE_CODE)


def nation(code: str) -> str:
    return nations().get(code, code)


@cache
def _nations(language: str) -> dict[str, str]:
    names = COUNTRIES
    if language != settings.LANGUAGE_CODE:
        known = Locale.parse(to_locale(language)).territories
        names = {code: gettext(name) if code in OWN_NAMES else known[ISO_CODES[code]] for code, name in names.items()}
    return dict(sorted(names.items(), key=lambda item: anyascii(item[1]).lower()))
