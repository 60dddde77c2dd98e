"""Parsing saved web pages: nothing is fetched or run, and size is limited."""

import re
from collections.abc import Iterator
from typing import IO, NamedTuple

from lxml import etree

from registry.formats.safe_xml import Element, refuse_entities
from registry.formats.text import Encoding, decoded
from registry.scoring import limits
from registry.scoring.findings import Unreadable
from registry.scoring.text import clean

_UNSEEN = re.compile(rb"<!--.*?(?:-->|\Z)|<(script|style)\b.*?(?:</\1|\Z)", re.S)
# The parser's time grows with the square of the number of attributes in a tag.
_ATTRIBUTE = rb"""[\s/]*+[^\s/>][^\s/>=]*+(?>\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s>]*+))?+"""
_UNCROWDED = re.compile(rb"(?>[^<]++|<(?![a-z])|<[^\s/>]++(?>%b){0,100}+[\s/]*+(?:>|\Z))*+" % _ATTRIBUTE)
_WORDS = bytes(32 if byte in b" \t\n\f/\"'" else 120 for byte in range(256))


class Page(NamedTuple):
    root: Element
    encoding: Encoding
    whole: bool  # the parser closes what is left open without a word

    def check_whole(self) -> None:
        if not self.whole:
            raise Unreadable("cut-off", "The page is cut off. Let it load to the end, and save it again.")


def parse_page(file: IO[bytes], asked_encoding: str = "") -> Page:
    text, encoding = decoded(file, asked_encoding)
    data = text.encode("utf-8", "replace")
    del text
    refuse_entities(data)
    # Any word can be an attribute, and each takes memory.
    marks = 2 * data.count(b"<") - 2 * data.count(b"</") + data.count(b"=")
    if marks + data.translate(_WORDS).count(b" x") > limits.XML_NODES:
        raise Unreadable("page-too-big", "The page has far more in it than any result needs.")
    seen = _UNSEEN.sub(b"", data.lower())
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, no_network=True)
    root = etree.fromstring(data + b"<p>", parser) if _UNCROWDED.fullmatch(seen) else None
    if root is None or any(fault.level_name == "FATAL" for fault in parser.error_log):
        raise Unreadable("page-damaged", "This web page is too tangled to read. Save it again.")
    etree.strip_elements(root, "script", "style", with_tail=False)
    ended = b"</body" in seen or b"</html" in seen
    whole = ended or (b"<body" not in seen and seen.count(b"<table") <= seen.count(b"</table"))
    return Page(root, encoding, whole)


def classed(root: Element, name: str) -> list[Element]:
    return [element for element in root.iter("div", "table") if name in element.get("class", "").split()]


def own_rows(table: Element) -> Iterator[list[Element]]:
    """The cells of each row, without those of tables inside it."""
    for row in _nearest(table, ("tr",)):
        yield list(_nearest(row, ("td", "th")))


def shown(element: Element, line_break: str = " ") -> str:
    """The text as a browser shows it."""
    if not len(element):
        return clean(" ".join((element.text or "").split()))
    lines = (clean(" ".join(line.split())) for line in _text(element).split("\0"))
    return line_break.join(filter(None, lines))


def preformatted(element: Element, until: Element | None = None) -> str:
    """The text with its spaces and line ends, up to another element."""
    pieces = []
    for event, inner in etree.iterwalk(element, events=("start", "end")):
        if inner is until:
            break
        if event == "start":
            pieces.append("\n" * (inner.tag == "br") + (inner.text or ""))
        elif inner is not element:
            pieces.append(inner.tail or "")
    return "".join(pieces)


def _nearest(element: Element, tags: tuple[str, ...]) -> Iterator[Element]:
    for child in element:
        if child.tag in tags:
            yield child
        elif child.tag != "table":
            yield from _nearest(child, tags)


def _text(element: Element) -> str:
    gap = "\0" if element.tag in ("br", "p", "div", "td", "th") else ""
    return gap + (element.text or "") + "".join([_text(child) + (child.tail or "") for child in element])
