"""The original files in a backup: those that the database's snapshot points at."""

from collections.abc import Generator, Iterator
from functools import partial
from typing import Any

from registry.core import bulk
from registry.core.originals import path_of
from registry.core.refusal import Refusal
from wbfpoints.backup.manifest import BLOCK, SavedOriginals, Say, upload_member
from wbfpoints.backup.schema import Table
from wbfpoints.backup.zip_stream import ZipStream

_TABLE = "registry_original"


def _originals(tables: dict[str, Table]) -> Any:
    return tables[_TABLE].model._base_manager


def wanted(tables: dict[str, Table]) -> list[str]:
    if _TABLE not in tables:
        return []
    return list(_originals(tables).filter(deleted_at=None).order_by("pk").values_list("sha256", flat=True))


def add(
    archive: ZipStream, tables: dict[str, Table], hashes: list[str], progress: Say
) -> Generator[bytes, None, SavedOriginals]:
    """Only after the snapshot has ended: an erasure since then is the one good reason for a file to be gone."""
    saved, gone = SavedOriginals(), []
    for sha256 in hashes:
        try:
            with path_of(sha256).open("rb") as file:
                found = yield from archive.add(upload_member(sha256), iter(partial(file.read, BLOCK), b""))
        except FileNotFoundError:
            gone.append(sha256)
            continue
        except OSError as fault:
            raise Refusal(f"The original file {path_of(sha256)} cannot be read: {fault.strerror}.") from fault
        saved.count += 1
        if found != sha256:
            saved.altered[sha256] = found
        progress(f"Saved {saved.count:,} of {len(hashes):,} original files.")
    for some in bulk.chunks(gone, 500):
        erased = _originals(tables).filter(sha256__in=some, deleted_at__isnull=False)
        saved.erased.update(erased.values_list("sha256", "deleted_at"))
    saved.missing = [sha256 for sha256 in gone if sha256 not in saved.erased]
    return saved


def warnings(saved: SavedOriginals) -> Iterator[str]:
    for sha256 in saved.missing:
        yield (
            f"The original file {sha256} was missing from the uploads folder, so it is not in the backup. "
            "Its results and points are."
        )
    for sha256 in saved.altered:
        yield f"The original file {sha256} had changed since it was uploaded. The backup holds it as it was found."
    if saved.erased:
        yield (
            "A player was erased while the backup was being made. It still holds their name, "
            "so that erasure must be repeated after a restore."
        )


def mark_erased(tables: dict[str, Table], saved: SavedOriginals) -> None:
    """Otherwise each later backup would report these files as lost."""
    for sha256, moment in saved.erased.items():
        _originals(tables).filter(sha256=sha256).update(deleted_at=moment)
