"""Gathers rows into groups in bounded memory, however the groups are mixed."""

import marshal
import tempfile
from collections import defaultdict
from typing import IO

from registry.formats.rows.header import Row

_Link = tuple[int, int]  # where a batch starts in the file, and its length


class Spool:
    """Holds rows in memory until `spill` moves them to a temporary file."""

    def __init__(self) -> None:
        self.held: dict[int, list[Row]] = defaultdict(list)
        self.spilled: dict[int, int] = defaultdict(int)  # how many of each group's rows
        # Each batch links to its group's previous one, so memory holds just one link for a group.
        self._latest: dict[int, _Link] = {}
        self._file: IO[bytes] | None = None
        self._end = 0

    def spill(self) -> None:
        if self._file is None:
            self._file = tempfile.TemporaryFile()  # noqa: SIM115 - `close` does
        for group, rows in self.held.items():
            # Version 2 does not search for repeated objects, and so is quicker.
            size = self._file.write(marshal.dumps((self._latest.get(group), rows), 2))
            self._latest[group] = (self._end, size)
            self._end += size
            self.spilled[group] += len(rows)
        self.held.clear()

    def size(self, group: int) -> int:
        return self.spilled.get(group, 0) + len(self.held.get(group, ()))

    def take(self, group: int) -> list[Row]:
        """A group's rows, in the order in which they came. Only once all rows are in."""
        batches = [self.held.pop(group, [])]
        link = self._latest.pop(group, None)
        while link and self._file:
            self._file.seek(link[0])
            link, rows = marshal.loads(self._file.read(link[1]))
            batches.append(rows)
        return [row for batch in reversed(batches) for row in batch]

    def close(self) -> None:
        if self._file:
            self._file.close()
