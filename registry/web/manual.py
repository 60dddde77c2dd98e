"""Pages of the manual, in docs/, shown inside the site, so that the two cannot differ."""

import base64
import posixpath
import re
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.safestring import SafeString, mark_safe
from django.views.decorators.http import require_safe
from markdown_it import MarkdownIt
from markdown_it.token import Token


class ManualPage(NamedTuple):
    title: str
    html: SafeString
    sections: list[tuple[str, str]]  # the id and the text of each heading of the second level


@dataclass(frozen=True)
class Manual:
    """The pages that one kind of reader is shown. A link to any other page is shown as its text."""

    url_name: str
    patterns: str  # of its pages in docs/, in the order of its table of contents

    @property
    def names(self) -> list[str]:
        return _names(self.patterns)

    def context(self, name: str) -> dict[str, Any]:
        if name not in self.names:
            raise Http404
        contents = [(reverse(self.url_name, args=[each]), _title(each), each == name) for each in self.names]
        return {"page": _stored(self, name), "contents": contents}

    def address(self, link: str, folder: str) -> str:
        """Where a link in a `folder` of docs/ leads on the site. Empty if its page is not shown here."""
        path, mark, anchor = link.partition("#")
        if not path or ":" in path:
            return link
        name = posixpath.normpath(posixpath.join(folder, path)).removesuffix(".md")
        return reverse(self.url_name, args=[name]) + mark + anchor if name in self.names else ""


OPEN_PAGES = Manual("organiser:manual", "organisers parts formats readers rules public api")
STAFF_PAGES = Manual("admin:help", f"secretary secretary/* wizard backups deployment* commands {OPEN_PAGES.patterns}")
WIZARD_PAGES = Manual("admin:help", "wizard secretary/large-changes api")


@require_safe
def show(request: HttpRequest, page: str) -> HttpResponse:
    return render(request, "public/guide.html", OPEN_PAGES.context(page))


@cache
def _names(patterns: str) -> list[str]:
    found = (sorted(settings.MANUAL.glob(f"{pattern}.md"), key=lambda path: path.stem) for pattern in patterns.split())
    return [path.relative_to(settings.MANUAL).with_suffix("").as_posix() for paths in found for path in paths]


def _text(name: str) -> str:
    return (settings.MANUAL / f"{name}.md").read_text("utf-8")


@cache
def _title(name: str) -> str:
    return _text(name).partition("\n")[0].removeprefix("# ")


@cache
def _stored(manual: Manual, name: str) -> ManualPage:
    return rendered(_text(name), manual, posixpath.dirname(name))


def rendered(text: str, manual: Manual = OPEN_PAGES, folder: str = "") -> ManualPage:
    """Markdown as HTML, in which raw HTML stays text. Its links are relative to a `folder` of docs/."""
    markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
    tokens, title, sections = markdown.parse(text), "", []
    for number, token in enumerate(tokens):
        if token.type == "heading_open":
            heading = tokens[number + 1].content.replace("`", "")
            anchor = re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")  # as GitHub does
            token.attrSet("id", anchor)
            title = title or heading
            if token.tag == "h2":
                sections.append((anchor, heading))
        elif token.type == "table_open":
            token.attrSet("class", "list")
        _point_into_the_site(token.children or [], manual, folder)
    return ManualPage(title, mark_safe(markdown.renderer.render(tokens, markdown.options, {})), sections)


def _point_into_the_site(inline: list[Token], manual: Manual, folder: str) -> None:
    unlinked = False
    for token in inline:
        if token.type == "image":
            picture = (settings.MANUAL / folder / str(token.attrs["src"])).read_bytes()
            token.attrSet("src", f"data:image/png;base64,{base64.b64encode(picture).decode()}")
        elif token.type == "link_open":
            address = manual.address(str(token.attrs["href"]), folder)
            token.attrSet("href", address)
            token.hidden = unlinked = not address
        elif token.type == "link_close":
            token.hidden = unlinked
