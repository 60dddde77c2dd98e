"""The desk's menu. Pages that share an entry are tabs of one another."""

from collections.abc import Sequence
from typing import Any, NamedTuple

SECTIONS = ("Work", "Organisers", "Players", "Years and rules", "Wizard", "System")
# Sections that have one entry, with its text, except for staff who see nothing else.
ONE_ENTRY = {"Wizard": "Wizard master points"}


class Link(NamedTuple):
    text: str
    url: str
    current: bool


def entries(pages: Sequence[Any]) -> dict[tuple[str, str], list[Any]]:
    """The pages behind each section and text. An entry opens the first."""
    by_model, found = {page.model: page for page in pages}, dict[tuple[str, str], list[Any]]()
    shared = ONE_ENTRY if len({page.section for page in pages}) > 1 else {}
    for page in sorted(pages, key=lambda page: (page.folded_into is not None, page.order)):
        host = by_model[page.folded_into] if page.folded_into else page
        if host.section:  # a page without one is reached from others
            found.setdefault((host.section, shared.get(host.section, host.list_title)), []).append(page)
    return found


def menu(pages: Sequence[Any], path: str) -> list[dict[str, Any]]:
    links: dict[str, list[Link]] = {name: [] for name in SECTIONS}
    # Of two pages whose addresses both begin the path, the longer is the one that is open.
    begun = [(len(url), page) for page in pages for url in (page.list_url(), page.own_url()) if path.startswith(url)]
    shown = max(begun, key=lambda pair: pair[0])[1] if begun else None
    for (section, text), behind in entries(pages).items():
        links[section].append(Link(text, behind[0].list_url(), shown in behind))
    return [{"name": name, "links": found} for name, found in links.items() if found]


def tabs(pages: Sequence[Any], shown: Any) -> list[Link]:
    behind = next((behind for behind in entries(pages).values() if shown in behind), [])
    return [Link(page.list_title, page.list_url(), page is shown) for page in behind]
