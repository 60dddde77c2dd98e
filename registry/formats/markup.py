"""Parsing XML and saved web pages from strangers: nothing is fetched, run or expanded, and size is limited."""

import re
from collections.abc import Iterator
from html.entities import name2codepoint
from typing import NamedTuple

from lxml import etree

from registry.scoring import limits
from registry.scoring.findings import Unreadable, cut_off, entities_declared, nested_too_deep
from registry.scoring.text import clean

Element = etree._Element

_PROLOG_LENGTH = 16_384
_PROLOG = re.compile(rb"<\?xml\s[^<>]*+>|<!DOCTYPE[^<>\[]*+(?:\[[^\]]*+\]\s*+)?>")
_ROOT = re.compile(rb"<!--.*?(?:-->|\Z)|<([A-Za-z_][\w.:-]*)", re.S)
_SLIP = re.compile(
    rb"<!\[CDATA\[.*?(?:\]\]>|\Z)|&(?:#(\d{1,7});|#x([0-9a-fA-F]{1,6});|(\w{1,10});)?|[\x00-\x08\x0b\x0c\x0e-\x1f]",
    re.S,
)
_MOST_SLIPS = 500_000
_TOO_DEEP = "boolean(" + "/*" * (limits.XML_DEPTH + 1) + ")"
_UNSEEN = re.compile(rb"<!--.*?(?:-->|\Z)|<(script|style)\b.*?(?:</\1|\Z)", re.S)
# The parser's time grows with the square of the number of attributes in a tag.
_ATTRIBUTE = rb"""[\s/]*+[^\s/>][^\s/>=]*+(?>\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s>]*+))?+"""
_UNCROWDED = re.compile(rb"(?>[^<]++|<(?![a-z])|<[^\s/>]++(?>%b){0,100}+[\s/]*+(?:>|\Z))*+" % _ATTRIBUTE)
_WORDS = bytes(32 if byte in b" \t\n\f/\"'" else 120 for byte in range(256))


def parse_xml(text: str) -> Element:
    """The root element. Raises `Unreadable`."""
    data = text.encode("utf-8", "replace")
    del text  # it can be 200 MB
    refuse_entities(data)
    # The prolog has nothing more to tell. Its line ends stay, so that line numbers are the file's.
    data = _PROLOG.sub(lambda match: b"\n" * match[0].count(b"\n"), data[:_PROLOG_LENGTH]) + data[_PROLOG_LENGTH:]
    # A tree of tiny elements takes thirty times the memory of its text.
    if 2 * (data.count(b"<") + data.count(b"=") + data.count(b"&")) - data.count(b"</") > limits.XML_NODES:
        raise Unreadable("xml-too-big", "The file has far more XML elements than any result needs.")
    try:
        root = _tree(data)
    except etree.XMLSyntaxError:
        try:
            root = _tree(_SLIP.sub(_mended, data, _MOST_SLIPS))
        except etree.XMLSyntaxError as fault:
            raise _explained(fault, data) from None
    if root.xpath(_TOO_DEEP):
        raise nested_too_deep()
    return root


def _tree(data: bytes) -> Element:
    refuse_entities(data)  # tidying the text could have joined the word up
    parser = etree.XMLParser(
        encoding="utf-8",
        resolve_entities=False,
        load_dtd=False,
        no_network=True,
        remove_blank_text=True,
        remove_comments=True,
        remove_pis=True,
    )
    return etree.fromstring(data, parser)


def _mended(match: re.Match[bytes]) -> bytes:
    """Programs that write XML by hand leave a bare "&", an HTML "&eacute;" or a control character."""
    whole = match[0]
    if match[1] or match[2]:
        return whole if (int(match[1]) if match[1] else int(match[2], 16)) >= 32 else b" "
    if match[3] and (code := 39 if match[3] == b"apos" else name2codepoint.get(match[3].decode())):
        return b"&#%d;" % code
    if whole.startswith(b"&"):
        return b"&amp;" + whole[1:]
    return whole if len(whole) > 1 else b""


def _explained(fault: etree.XMLSyntaxError, data: bytes) -> Unreadable:
    """The refusal for XML that does not parse: too deep, cut off, or damaged."""
    if "depth" in str(fault):
        return nested_too_deep()
    root = next((match[1] for match in _ROOT.finditer(data[:_PROLOG_LENGTH]) if match[1]), b"")
    if not root or not re.search(rb"</" + re.escape(root) + rb"\s*>", data):
        return cut_off(data.count(b"\n") + 1)
    message = "The file's XML is damaged here. Export it again from the scoring program."
    return Unreadable("xml-damaged", message, f"line {fault.lineno}")


def refuse_entities(data: bytes) -> None:
    if b"<!ENTITY" in data:
        raise entities_declared()


def children(element: Element) -> dict[str, str]:
    """The text of each child, by tag; of a repeated tag, the first."""
    return {child.tag: child.text or "" for child in reversed(element)}


def text_of(element: Element, tag: str) -> str:
    """The text of the first child with that tag. Empty if there is none."""
    return clean(element.findtext(tag) or "")


class WebPage(NamedTuple):
    root: Element
    whole: bool  # the parser closes what is left open without a word

    def check_whole(self) -> None:
        if not self.whole:
            raise Unreadable("cut-off", "The page is cut off. Let it load to the end, and save it again.")


def parse_page(text: str) -> WebPage:
    """Parses a saved web page, within the limits. Raises `Unreadable`."""
    data = text.encode("utf-8", "replace")
    del text  # it can be 200 MB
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
    return WebPage(root, whole)


def classed(root: Element, name: str) -> list[Element]:
    """The tables and divisions that have this class."""
    return [element for element in root.iter("div", "table") if name in element.get("class", "").split()]


def own_rows(table: Element) -> Iterator[list[Element]]:
    """The cells of each row, without those of tables inside it."""
    for row in _nearest(table, ("tr",)):
        yield list(_nearest(row, ("td", "th")))


def shown(element: Element, line_break: str = " ") -> str:
    """The text as a browser shows it."""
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
