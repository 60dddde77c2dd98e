"""The manual's links lead somewhere, and the labels that it tells people to press are the product's."""

import re

from django.apps import apps
from django.utils.text import capfirst

from tests.support.installation import ROOT

DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *DOCS.rglob("*.md")]
FOR_USERS = [DOCS / "organisers.md", DOCS / "secretary.md", *DOCS.glob("secretary/*.md")]


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def resolves(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


def labels(page):
    """All that is bold, with each step of “Menu › Button” on its own. A lead-in's full stop is no part of it."""
    for bold in re.findall(r"\*\*(.+?)\*\*", " ".join(prose(page).split())):
        yield from bold.removesuffix(".").split(" › ")


def texts_in_the_product():
    """The lists' names, and each whole text between quotes or tags in the source and the templates."""
    found = {capfirst(str(model._meta.verbose_name_plural)) for model in apps.get_models()}
    sources = [path for app in ("registry", "titles", "wbfpoints") for path in (ROOT / app).rglob("*.py")]
    for path in (*sources, *(ROOT / "templates").rglob("*.html")):
        found.update(" ".join(text.split()) for text in re.split(r'["<>{}]', path.read_text("utf-8")))
    return found


def test_every_link_anchor_and_picture_resolves():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", prose(page))]
    assert links
    assert [(page.name, link) for page, link in links if not resolves(page, link)] == []


def test_every_bold_label_is_one_that_the_product_has():
    named, known = [(page.name, label) for page in FOR_USERS for label in labels(page)], texts_in_the_product()
    assert named
    assert [(page, label) for page, label in named if label not in known] == []
