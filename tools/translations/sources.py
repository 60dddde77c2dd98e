"""Finds the public text. The portal's and Wizard's text is marked too, but stays in English."""

import ast
import re
from io import BytesIO
from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.extract import DEFAULT_KEYWORDS, extract
from django.utils.translation import templatize

from registry.core.nations import OWN_NAMES
from registry.scoring.countries import COUNTRIES
from titles.rules.replay import TITLES

ROOT = Path(__file__).parents[2]

# With whatever they extend or include.
TEMPLATES = (
    "error.html",
    "parts/table.html",
    "public/*.html",
    "editions/*.html",
    "me/*.html",
    "mail/reply.txt",
    "mail/me/*.txt",
)
# Whole files, or only the named parts of a file that the portal shares.
MODULES = {
    "registry/mail/outbox.py": "",
    "registry/models/events.py": "KINDS",
    "registry/models/requests.py": "",
    "registry/models/rules.py": "",
    "registry/organisers/applications.py": "",
    "titles/inbox/services.py": "",
    "registry/events/scale.py": "",
    "registry/templatetags/*.py": "",
    "registry/web/downloads.py": "",
    "registry/web/errors.py": "",
    "registry/web/fields.py": "_check_year DayField MonthField BoardsField WebsiteField time_zones",
    "titles/results/display.py": "FIELDS place_text",
    "titles/results/ways.py": "",
    "titles/certificate/*.py": "",
    "titles/inbox/contact.py": "",
    "titles/inbox/drafts.py": "",
    "titles/inbox/players.py": "",
    "titles/privacy/export.py": "",
    "titles/claims/*.py": "",
    "titles/me/*.py": "",
    "titles/player_mail/*.py": "",
    "titles/public/*.py": "",
    "titles/races/*.py": "",
    "titles/reports/review.py": "",
    "titles/rule_changes/services.py": "",
    "titles/statement/*.py": "",
}
IN_ENGLISH = {"templates/public/guide.html", "templates/parts/manual.html"}
# Text that is looked up by its value, so no mark shows it.
BY_VALUE = {
    "registry/scoring/countries.py": [COUNTRIES[code] for code in OWN_NAMES],
    "titles/rules/replay.py": [title.full_name for title in TITLES],
}
_KEYWORDS = (
    DEFAULT_KEYWORDS
    | {"gettext_noop": None}
    | {f"{name}_lazy": DEFAULT_KEYWORDS[name] for name in ("gettext", "ngettext", "pgettext", "npgettext")}
)


def templates() -> set[Path]:
    waiting = [path for pattern in TEMPLATES for path in (ROOT / "templates").glob(pattern)]
    found: set[Path] = set()
    while waiting:
        if (path := waiting.pop()) not in found and path.exists():
            found.add(path)
            names = re.findall(r'{% (?:extends|include) "(.+?)"', path.read_text())
            waiting += [ROOT / "templates" / name for name in names]
    return found


def _as_python(template: Path) -> str:
    return "\n".join(line.strip() for line in templatize(template.read_text()).splitlines())


def _calls(source: str, names: list[str]) -> str:
    """The calls that mark text, in a module's named parts. One to a line, or Babel misses those in f-strings."""
    body = ast.parse(source).body
    named = {ast.unparse(n.targets[0]) if isinstance(n, ast.Assign) else getattr(n, "name", ""): n for n in body}
    parts = [named[name] for name in names] or body
    calls = [node for part in parts for node in ast.walk(part) if isinstance(node, ast.Call)]
    calls.sort(key=lambda call: (call.lineno, call.col_offset))
    return "\n".join(ast.unparse(call) for call in calls if getattr(call.func, "id", "") in _KEYWORDS)


def _modules() -> dict[Path, str]:
    return {
        path: _calls(path.read_text(), names.split())
        for pattern, names in MODULES.items()
        for path in ROOT.glob(pattern)
    }


def public_text() -> Catalog:
    """All public text, as a catalogue with no translations and no line numbers, which any edit would change."""
    catalogue = Catalog()
    for path, code in sorted(({path: _as_python(path) for path in templates()} | _modules()).items()):
        if (name := path.relative_to(ROOT).as_posix()) not in IN_ENGLISH:
            for _, message, _, context in extract("python", BytesIO(code.encode()), _KEYWORDS):
                catalogue.add(message, locations=[(name, 0)], context=context)
    for name, messages in BY_VALUE.items():
        for message in messages:
            catalogue.add(message, locations=[(name, 0)])
    return catalogue
