"""A zip file that comes out in pieces as it is written, and never seeks."""

import hashlib
import stat
import time
import zipfile
from collections.abc import Generator, Iterable
from typing import IO, cast


class _Pieces(list[bytes]):
    def write(self, data: bytes) -> int:
        self.append(bytes(data))
        return len(data)

    def flush(self) -> None:
        """`ZipStream` hands the pieces on."""


class ZipStream:
    def __init__(self) -> None:
        self._pieces = _Pieces()
        self._zip = zipfile.ZipFile(cast(IO[bytes], self._pieces), "w")

    def add(self, name: str, blocks: Iterable[bytes]) -> Generator[bytes, None, str]:
        """Returns the member's SHA-256."""
        info = zipfile.ZipInfo(name, time.gmtime()[:6])
        info.compress_type = zipfile.ZIP_DEFLATED
        info.external_attr = (stat.S_IFREG | 0o600) << 16  # private when unpacked, too
        checksum = hashlib.sha256()
        # The size is not known beforehand, and may pass the plain format's limit.
        with self._zip.open(info, "w", force_zip64=True) as member:
            for block in blocks:
                checksum.update(block)
                member.write(block)
                if self._pieces:
                    yield self._take()
        return checksum.hexdigest()

    def finish(self) -> bytes:
        self._zip.close()
        return self._take()

    def _take(self) -> bytes:
        taken = b"".join(self._pieces)
        self._pieces.clear()
        return taken
