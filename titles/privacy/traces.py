"""Where else an erased name can be: free text, files, mail, and the database's own free space."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from django.conf import settings
from django.db import connection, models
from django.db.models import Count, F

from registry.core import bulk, clock, jobs, originals, progress
from registry.core.changes import SYSTEM, log, one_at_a_time
from registry.core.refusal import Refusal
from registry.desk import long_exports
from registry.models import (
    Action,
    Application,
    Delivery,
    Draft,
    Event,
    Job,
    Mail,
    Original,
    Query,
    Request,
    Series,
    Spelling,
    Submission,
)
from registry.scoring.members import account_key
from registry.scoring.ranking import Member
from registry.scoring.scrubbing import ERASED, Scrub
from titles.models import TitleGrant
from titles.privacy.mentions import Mentions, apart_from
from titles.privacy.rereading import file_names
from titles.privacy.results import InResults, scrub_results
from titles.results.drafts import examine_draft
from titles.standings import effects

# Text that people typed, or that quotes it.
FREE_TEXT: dict[type[models.Model], tuple[str, ...]] = {
    Action: ("why", "message"),
    Submission: ("reason",),
    Event: ("reason", "move_reason", "move_refusal"),
    Series: ("reason",),
    TitleGrant: ("reason",),
    Request: ("reason", "answer"),
    Query: ("about", "other", "name", "text"),
    Application: ("about",),
    Job: ("outcome",),
    Delivery: ("detail",),
    Mail: ("body",),
}
_QUOTING = (Job, Delivery, Mail)
_TYPED = [model for model in FREE_TEXT if model not in _QUOTING]

_BYTES_IN_A_REQUEST = 2 << 20


class Traces(NamedTuple):
    scrub: Scrub  # every name and id, for the files and edits of their own results
    mentions: Mentions
    keys: dict[int, set[str]]  # their former account keys, by organiser
    spellings: dict[Spelling, Member]  # theirs, and what each becomes
    sources: set[int]  # the versions that those spellings' seats are stored under
    events: set[int]  # whose results or decisions name them
    players: list[int]
    spared_queries: list[int]


def remove(traces: Traces) -> int:
    """Only inside a change. Files cannot be rolled back, so they are only marked here; returns how many."""
    _scrub_free_text(traces)
    in_text = scrub_results(
        InResults(traces.scrub, traces.mentions, list(traces.keys), traces.spellings, traces.events)
    )
    files, unread = _files(traces, traces.sources | in_text)
    for key in list(Draft.objects.filter(submission=None).values_list("pk", flat=True)):
        if _draft_names(traces, Draft.objects.get(pk=key)):
            Draft.objects.filter(pk=key).delete()
    Draft.objects.exclude(submission=None).filter(organiser__in=list(traces.keys)).update(file_name="")
    if unread:
        log(SYSTEM, "files.unread", None, _unread(unread), originals=unread)
    return sum(Original.objects.filter(pk__in=chunk).update(deleted_at=clock.now()) for chunk in bulk.chunks(files))


def _theirs(traces: Traces) -> models.QuerySet[Submission]:
    return Submission.objects.filter(event__organiser__in=list(traces.keys))


def _column(name: str, by: str, keys: Collection[int]) -> Iterator[int]:
    for chunk in bulk.chunks(keys):
        yield from Submission.objects.filter(**{f"{by}__in": chunk}).values_list(name, flat=True)


def _files(traces: Traces, naming: set[int]) -> tuple[list[int], list[int]]:
    """The kept files that must go, and those of them that go only because they cannot be read."""
    known = set(filter(None, _column("original_id", "pk", naming)))
    loaded = _loaded_files(traces, known)
    if unread := [pk for pk, named in loaded.items() if named is None]:
        effects.remark(f"{_unread(unread)}.")
    going = known | {pk for pk, named in loaded.items() if named is not False}
    kept = Original.objects.filter(deleted_at=None).values_list("pk", flat=True)
    return [pk for chunk in bulk.chunks(going) for pk in kept.filter(pk__in=chunk)], unread


def _unread(files: list[int]) -> str:
    return f"Files that go too, since they may name the player and could not be read again: {len(files):,}"


def _loaded_files(traces: Traces, known: Collection[int]) -> dict[int, bool | None]:
    """A bulk load's file can name them in events that it skipped as already posted, or never came to."""
    keys: dict[tuple[int, str], set[str]] = defaultdict(set)
    kept = _theirs(traces).filter(original__deleted_at=None).exclude(original=None)
    stored = kept.values_list("original", "original__sha256", "event__organiser", "original__events")
    for pk, sha256, organiser, *_ in stored.annotate(n=Count("event", distinct=True)).exclude(n=F("original__events")):
        keys[pk, sha256] |= traces.keys[organiser]
    # A load that was killed before its first batch leaves no sign of whose file it was.
    for pk, sha256 in Original.objects.filter(deleted_at=None, submissions=None).values_list("pk", "sha256"):
        keys[pk, sha256].update(*traces.keys.values())
    paths = ((pk, originals.path_of(sha256), own) for (pk, sha256), own in keys.items() if pk not in known)
    files = [(pk, path, own) for pk, path, own in paths if path.exists()]
    long = sum(path.stat().st_size for _, path, _ in files) > _BYTES_IN_A_REQUEST
    return {
        pk: file_names(path, partial(_is_them, traces, own), {*own, *traces.scrub.terms})
        for pk, path, own in progress.through(files, "Looking through the loaded files", long=long)
    }


def _is_them(traces: Traces, keys: Collection[str], who: Member) -> bool:
    return account_key(who) in keys or (not who.id and traces.mentions.anywhere(who.name) == ERASED)


def _draft_names(traces: Traces, draft: Draft) -> bool:
    if draft.organiser_id is None:
        return True  # a desk upload, which is quickly made again
    keys = traces.keys.get(draft.organiser_id, set())
    upload = examine_draft(draft)
    if upload.reading.ranking is None:
        return bool(keys)
    texts = [draft.file_name, json.dumps(draft.choices, ensure_ascii=False), *map(str, upload.reading.findings)]
    for entrant in upload.reading.ranking.entrants:
        if any(_is_them(traces, keys, who) for who in entrant.members):
            return True
        doubts = (*entrant.doubts, *(doubt for who in entrant.members for doubt in who.doubts))
        texts += [entrant.team, *(doubt.text for doubt in doubts), *(who.name for who in entrant.members)]
    return any(traces.mentions.unlisted(text) != text for text in set(texts))


class _Text(NamedTuple):
    row: models.Model
    field: str
    text: str
    tied: bool


def _texts(traces: Traces, kinds: Iterable[type[models.Model]]) -> Iterator[_Text]:
    """Each free text in these tables that has one of their names or ids."""
    events, versions = traces.events, set(_column("pk", "event", traces.events))
    subjects = {"registry.event": events, "registry.submission": versions, "registry.player": set(traces.players)}
    grants = TitleGrant.objects.filter(account__home__in=traces.players).values_list("pk", flat=True)
    tied: dict[type[models.Model], set[int]] = {Submission: versions, Event: events, TitleGrant: set(grants)}
    for model in kinds:
        rows = model._default_manager.exclude(pk__in=traces.spared_queries if model is Query else ()).order_by()
        for field in FREE_TEXT[model]:
            typed = rows.exclude(**{field: ""}).values_list(field, flat=True).distinct()
            for texts in bulk.chunks(list(filter(traces.mentions.are_in, typed))):
                found = rows.filter(**{f"{field}__in": texts}).order_by("pk")
                for row in found.only(field) if model is Submission else found:
                    about = row.subject_id in subjects.get(row.subject_type, ()) if isinstance(row, Action) else False
                    yield _Text(row, field, getattr(row, field), about or row.pk in tied.get(model, ()))


def tell(traces: Traces, queries: Collection[Query]) -> None:
    """For the preview. Their own queries and requests are emptied whole, so those are no choice."""
    emptied = {query.pk for query in queries}

    def goes_whole(row: models.Model) -> bool:
        if isinstance(row, Request):
            return row.key in traces.keys.get(row.organiser_id, ())
        if isinstance(row, Action):
            return row.subject_type == "registry.query" and row.subject_id in emptied
        return isinstance(row, Query) and row.pk in emptied

    typed = _texts(traces, _TYPED)
    traces.mentions.tell((one.text, one.tied) for one in typed if not goes_whole(one.row))
    for model in (Series, Event):
        for name in model._default_manager.order_by("name").values_list("name", flat=True).distinct():
            if traces.mentions.anywhere(name) != name:
                effects.warn(f"This remains: the name of the {model._meta.verbose_name} “{name}”.")


def _scrub_free_text(traces: Traces) -> None:
    reworded: dict[str, str] = {}
    for row, field, text, tied in _texts(traces, _TYPED):
        new = traces.mentions.reworded(text, tied)
        if new != text or text not in reworded:
            reworded[text] = new
        _store(row, field, new)
    quoting = apart_from(
        reworded, traces.mentions.anywhere, lambda text: reworded.get(text, traces.mentions.anywhere(text))
    )
    for row, field, text, _ in _texts(traces, _QUOTING):
        _store(row, field, quoting(text))
    # Where someone else had their name by mistake.
    for edit in Action.objects.filter(verb="player.edited", details__before__has_key="name"):
        before = edit.details["before"]
        if traces.mentions.anywhere(before["name"]) == ERASED:
            _store(edit, "details", edit.details | {"before": before | {"name": ""}})


def _store(row: models.Model, field: str, new: Any) -> None:
    if new != getattr(row, field):
        # A stand-in can be longer than the name that it replaces.
        longest = getattr(row._meta.get_field(field), "max_length", None)
        type(row)._default_manager.filter(pk=row.pk).update(**{field: new[:longest] if longest else new})


@jobs.job("erasure", locked=False)
def finish_erasure() -> str:
    """A job, so that a crash cannot leave a marked file on disk. It needs no name to do its work."""
    with one_at_a_time():
        for sha256 in Original.objects.exclude(deleted_at=None).values_list("sha256", flat=True):
            originals.path_of(sha256).unlink(missing_ok=True)
    long_exports.delete_lapsed()
    folder = Path(settings.DATA_FOLDER)
    for copy in folder.glob("before-upgrade-*.sqlite3*"):
        copy.unlink()
    for pk in Mail.objects.filter(body__contains=ERASED).values_list("pk", flat=True):
        (Path(settings.MAIL_FOLDER or folder / "mail") / f"{pk:06}.eml").unlink(missing_ok=True)
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        bulk.execute("VACUUM")
        if bulk.fetch("PRAGMA wal_checkpoint(TRUNCATE)")[0][0]:
            raise Refusal("The database was too busy to clear its journal.")
    return "The files are deleted, and the name is gone from the database."
