"""Parsing XML from strangers: nothing is fetched, no entity is expanded, and size and depth are limited."""

import re
from html.entities import name2codepoint
from typing import IO

from lxml import etree

from registry.formats.sniff import HEAD
from registry.formats.text import Encoding, decoded
from registry.scoring import limits
from registry.scoring.findings import Unreadable, cut_off, entities_declared, nested_too_deep
from registry.scoring.text import clean

Element = etree._Element

_PROLOG = re.compile(rb"<\?xml\s[^<>]*+>|<!DOCTYPE[^<>\[]*+(?:\[[^\]]*+\]\s*+)?>")
_ROOT = re.compile(rb"<!--.*?(?:-->|\Z)|<([A-Za-z_][\w.:-]*)", re.S)
_SLIP = re.compile(
    rb"<!\[CDATA\[.*?(?:\]\]>|\Z)|&(?:#(\d{1,7});|#x([0-9a-fA-F]{1,6});|(\w{1,10});)?|[\x00-\x08\x0b\x0c\x0e-\x1f]",
    re.S,
)
_MOST_SLIPS = 500_000
_TOO_DEEP = "boolean(" + "/*" * (limits.XML_DEPTH + 1) + ")"


def parse(file: IO[bytes], asked_encoding: str = "") -> tuple[Element, Encoding]:
    text, encoding = decoded(file, asked_encoding)
    data = text.encode("utf-8", "replace")
    del text
    # The prolog has nothing more to tell. Its line ends stay, so that line numbers are the file's.
    refuse_entities(data)
    data = _PROLOG.sub(lambda match: b"\n" * match[0].count(b"\n"), data[:HEAD]) + data[HEAD:]
    _check_size(data)
    try:
        root = _tree(data)
    except etree.XMLSyntaxError:
        try:
            root = _tree(_SLIP.sub(_mended, data, _MOST_SLIPS))
        except etree.XMLSyntaxError as fault:
            raise _explained(fault, data) from None
    if root.xpath(_TOO_DEEP):
        raise nested_too_deep()
    return root, encoding


def children(element: Element) -> dict[str, str]:
    """The text of each child, by tag; of a repeated tag, the first."""
    return {child.tag: child.text or "" for child in reversed(element)}


def text_of(element: Element, tag: str) -> str:
    for child in element.iterchildren(tag):
        return clean(child.text or "")
    return ""


def refuse_entities(data: bytes) -> None:
    if b"<!ENTITY" in data:
        raise entities_declared()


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


def _check_size(data: bytes) -> None:
    """A tree of tiny elements takes thirty times the memory of its text."""
    if len(data) > limits.XML_NODES:
        nodes = 2 * (data.count(b"<") + data.count(b"=") + data.count(b"&")) - data.count(b"</")
        if nodes > limits.XML_NODES:
            raise Unreadable("xml-too-big", "The file has far more XML elements than any result needs.")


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
    if "depth" in str(fault):
        return nested_too_deep()
    root = next((match[1] for match in _ROOT.finditer(data[:HEAD]) if match[1]), b"")
    if not root or not re.search(rb"</" + re.escape(root) + rb"\s*>", data):
        return cut_off(data.count(b"\n") + 1)
    message = "The file's XML is damaged here. Export it again from the scoring program."
    return Unreadable("xml-damaged", message, f"line {fault.lineno}")
