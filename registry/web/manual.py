"""Pages of the manual, in docs/, shown inside the site, so that the two cannot differ."""

import base64
import posixpath
import re
from functools import cache
from typing import NamedTuple

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.safestring import SafeString, mark_safe
from django.views.decorators.http import require_safe
from markdown_it import MarkdownIt
from markdown_it.token import Token

# The pages that anyone may read. A link to another, such as the secretary's, is shown as its text.
OPEN_PAGES = frozenset({"api", "formats", "organisers", "parts", "public", "readers", "rules"})


class ManualPage(NamedTuple):
    title: str
    html: SafeString


@require_safe
def show(request: HttpRequest, page: str) -> HttpResponse:
    if page not in OPEN_PAGES:
        raise Http404
    return render(request, "public/guide.html", {"page": _stored(page)})


@cache
def _stored(page: str) -> ManualPage:
    return rendered((settings.MANUAL / f"{page}.md").read_text("utf-8"), posixpath.dirname(page))


def rendered(text: str, folder: str = "") -> ManualPage:
    """Markdown as HTML, in which raw HTML stays text. Its links are relative to a `folder` of the manual."""
    markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
    tokens, headings = markdown.parse(text), []
    for number, token in enumerate(tokens):
        if token.type == "heading_open":
            headings.append(tokens[number + 1].content)
            token.attrSet("id", re.sub(r"[^\w -]", "", headings[-1].lower()).replace(" ", "-"))  # as GitHub does
        elif token.type == "table_open":
            token.attrSet("class", "list")
        _point_into_the_site(token.children or [], folder)
    return ManualPage(
        headings[0] if headings else "", mark_safe(markdown.renderer.render(tokens, markdown.options, {}))
    )


def _point_into_the_site(inline: list[Token], folder: str) -> None:
    unlinked = False
    for token in inline:
        if token.type == "image":
            picture = (settings.MANUAL / folder / str(token.attrs["src"])).read_bytes()
            token.attrSet("src", f"data:image/png;base64,{base64.b64encode(picture).decode()}")
        elif token.type == "link_open":
            address = _address(str(token.attrs["href"]), folder)
            token.attrSet("href", address)
            token.hidden = unlinked = not address
        elif token.type == "link_close":
            token.hidden = unlinked


def _address(link: str, folder: str) -> str:
    """Where a link leads on the site. Empty if its page is not shown here."""
    path, mark, anchor = link.partition("#")
    if not path or ":" in path:
        return link
    page = posixpath.normpath(posixpath.join(folder, path)).removesuffix(".md")
    return reverse("organiser:manual", args=[page]) + mark + anchor if page in OPEN_PAGES else ""
