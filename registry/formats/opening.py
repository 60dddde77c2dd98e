"""What comes before any reader: opening a file, its size, and the refusal of other formats."""

import io
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO, NamedTuple

from registry.formats.safe_html import Page, parse_page
from registry.formats.safe_xml import Element
from registry.formats.sniff import HEAD, Content, sniff
from registry.scoring import limits
from registry.scoring.findings import Unreadable
from registry.scoring.ranking import Hints, Reading

_BUT = {
    Content.TEXT: "text, but not a table",
    Content.XML: "XML, but of another kind",
    Content.HTML: "a web page, but without a table that we know",
}


@dataclass
class Source:
    """A file on its way to a reader."""

    file: IO[bytes]
    content: Content
    hints: Hints
    many: bool  # whether several events are welcome

    @cached_property
    def page(self) -> Page:
        """Only for `Content.HTML`. It is parsed once, however many readers look at it."""
        return parse_page(self.file, self.hints.encoding)

    def shows(self, test: Callable[[Element], bool]) -> bool:
        return self.content is Content.HTML and test(self.page.root)


class Reader(NamedTuple):
    formats: tuple[str, ...]  # as users know them
    claims: Callable[[Source], bool]
    read: Callable[[Source], Iterable[Reading]]  # nothing, if the file turns out to be something else


@contextmanager
def seekable(path: Path) -> Iterator[IO[bytes]]:
    with path.open("rb") as file:
        if file.seekable():
            yield file
        else:  # a pipe
            with tempfile.TemporaryFile() as copy:
                shutil.copyfileobj(file, copy)
                yield copy


def content_of(file: IO[bytes], streams: bool) -> Content:
    """With `streams`, a table in plain text may be of any size."""
    size = file.seek(0, io.SEEK_END)
    file.seek(0)
    content = sniff(file.read(HEAD))
    if size > limits.FILE_BYTES and not (streams and content is Content.TEXT):
        raise Unreadable("file-too-big", f"The file is over the limit of {limits.FILE_BYTES >> 20} MB.")
    if content is Content.EMPTY:
        raise Unreadable("file-empty", "The file is empty.")
    return content


def cannot_be_read(fault: OSError) -> Unreadable:
    return Unreadable("file-unreadable", f"The file cannot be read: {fault.strerror}.")


def not_read(content: Content, formats: Sequence[str]) -> Unreadable:
    message = f"This file is {_BUT.get(content, content)}. The formats that we read are: {'; '.join(formats)}."
    if content is Content.WEB_ARCHIVE:
        message += " A browser can save the page as “HTML only”."
    return Unreadable("format-unknown", message)
