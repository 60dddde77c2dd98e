"""The uploaded files and the drafts that name an erased person."""

import json
from collections import defaultdict
from dataclasses import fields, replace

from django.db.models import Count, F

from registry.core import bulk, clock, originals, progress
from registry.core.changes import SYSTEM, log
from registry.formats.reading import read_events
from registry.intake.applying import edit_as_known
from registry.intake.decisions import Choices
from registry.intake.records import Records
from registry.models import Draft, Original
from registry.scoring.members import account_key
from registry.scoring.mends import Edit
from registry.scoring.ranking import Hints, Member, Reading, Stated
from registry.scoring.scrubbing import ERASED
from titles.privacy.plan import Plan
from titles.results.submitting import examine_draft
from titles.standings import effects

_BYTES_IN_A_REQUEST = 2 << 20
# Only the members matter here, so no fault in an event's facts may stop a reader.
_FACTS = frozenset(field.name for field in fields(Stated))


def mark_files(plan: Plan, naming: set[int | None]) -> int:
    """Marks as deleted the files with these keys, and any other that names them. Returns how many.

    A job deletes them afterwards, since a preview could not roll that back.
    """
    going = set(naming)
    keys: dict[Original, set[str]] = defaultdict(set)
    for organiser, theirs in plan.keys.items():
        for file in _loaded_in_part(submissions__event__organiser=organiser):
            keys[file] |= theirs
    files = [file for file in keys if file.pk not in going and originals.path_of(file.sha256).exists()]
    unread = []
    for file in progress.through(files, "Looking through the loaded files"):
        named = _file_names_them(plan, keys[file], file)
        if named is None:
            unread.append(file.pk)
        if named is not False:
            going.add(file.pk)
    if unread:
        what = f"Files that go too, since they may name the player and could not be read again: {len(unread):,}"
        effects.remark(f"{what}.")
        log(SYSTEM, "files.unread", None, what, originals=unread)
    on_disk = Original.objects.filter(deleted_at=None)
    return sum(on_disk.filter(pk__in=some).update(deleted_at=clock.now()) for some in bulk.chunks(going - {None}))


def much_to_read_again() -> bool:
    """Whether the files that an erasure may have to read again are too large for a request."""
    return sum(file.size for file in _loaded_in_part()) > _BYTES_IN_A_REQUEST


def _loaded_in_part(**whose: int) -> list[Original]:
    """The files that hold events which a load skipped or never came to, so that no seat shows whom those name."""
    on_disk = Original.objects.filter(deleted_at=None)
    loads = on_disk.exclude(events=1).filter(submissions__isnull=False, **whose)
    in_part = loads.alias(stored=Count("submissions__event", distinct=True)).exclude(stored=F("events"))
    # A load that was killed before its first batch leaves no sign of whose file it was.
    return [*in_part, *on_disk.filter(submissions=None, parts=None)]


def _file_names_them(plan: Plan, keys: set[str], file: Original) -> bool | None:
    """Whether a file, read as its load did, names the person. None if it cannot all be read so."""
    path, whole = originals.path_of(file.sha256), True
    for reading in read_events(path, Hints(**(file.options or {}), stated=_FACTS)):
        members = [who for entrant in reading.ranking.entrants for who in entrant.members] if reading.ranking else []
        if any(_is_them(plan, keys, who) for who in members):
            return True
        if reading.ranking is None or (file.options is None and _may_be_misread(reading, members)):
            whole = False
    if file.options is None and b"\x1b" in path.read_bytes():  # the escapes of ISO 2022, which passes for UTF-8
        return None
    return False if whole else None


def _may_be_misread(reading: Reading, members: list[Member]) -> bool:
    """Whether a wrong guess of the encoding could hide someone. It matters if the load's options are not on record."""
    guessed = any(finding.code == "encoding-guessed" for finding in reading.findings)
    return guessed and not all(account_key(who).isascii() for who in members)


def _is_them(plan: Plan, keys: set[str], who: Member) -> bool:
    return account_key(who) in keys or (not who.id and plan.mentions.anywhere(who.name) == ERASED)


def delete_drafts(plan: Plan) -> None:
    """Deletes the files being previewed that name them. A draft that was submitted has only its file's name left."""
    for draft in Draft.objects.filter(submission=None, whole=True).select_related("organiser"):
        _scrub_mends(plan, draft)
    for key in list(Draft.objects.filter(submission=None, whole=False).values_list("pk", flat=True)):
        if _draft_names_them(plan, Draft.objects.get(pk=key)):
            Draft.objects.filter(pk=key).delete()
    Draft.objects.exclude(submission=None).filter(organiser__in=list(plan.keys)).update(file_name="")


def _scrub_mends(plan: Plan, draft: Draft) -> None:
    """Gives stand-ins to the mends of an event's parts. They may be the work of days, so their draft stays."""
    assert draft.organiser
    assert draft.event
    choices, records, scrub = Choices.unpack(draft.choices), Records(draft.organiser), plan.mentions.unlisted
    edits = [edit_as_known(edit, records, draft.event.end_date) for edit in choices.edits]

    def with_rows_scrubbed(edit: Edit) -> Edit:
        other = edit.other and edit.other._replace(where=scrub(edit.other.where))
        return edit._replace(where=scrub(edit.where), other=other)

    stated = replace(choices.stated, event=choices.stated.event and scrub(choices.stated.event))
    new = replace(choices, stated=stated, edits=tuple(map(with_rows_scrubbed, edits)))
    Draft.objects.filter(pk=draft.pk).update(choices=new.pack())


def _draft_names_them(plan: Plan, draft: Draft) -> bool:
    if draft.organiser_id is None:
        return True  # a desk upload, which is quickly made again
    keys = plan.keys.get(draft.organiser_id, set())
    upload = examine_draft(draft)
    if upload.reading.ranking is None:
        return bool(keys)
    texts = [draft.file_name, json.dumps(draft.choices, ensure_ascii=False), *map(str, upload.reading.findings)]
    for entrant in upload.reading.ranking.entrants:
        if any(_is_them(plan, keys, who) for who in entrant.members):
            return True
        doubts = (*entrant.doubts, *(doubt for who in entrant.members for doubt in who.doubts))
        texts += [entrant.team, *(doubt.text for doubt in doubts), *(who.name for who in entrant.members)]
    return any(plan.mentions.unlisted(text) != text for text in set(texts))
