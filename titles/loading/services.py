"""The bulk load of past results. It checks everything, stops at a probable mistake, and then posts.

Whole events are committed in short batches, so a load can be interrupted and repeated.
"""

import datetime as dt
import itertools
import tempfile
import time
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from django.db import connection

from registry.accounts.accounts import accounts_for
from registry.core import bulk, clock, disk, originals, progress
from registry.core.changes import Actor, change, log, one_at_a_time
from registry.core.refusal import Refusal
from registry.formats.archives import GivenFile, sorted_out, unpacked
from registry.intake.matching import known_events
from registry.intake.records import Records
from registry.models import Account, Event, Load, Organiser, Original, Submission
from registry.organisers.services import clean_code, sanction_organiser, stretch_imported_sanction
from registry.scoring.dates import spelt
from registry.scoring.findings import warning
from registry.scoring.members import is_only_the_id
from registry.scoring.names import name_key
from registry.scoring.text import clean
from registry.templatetags.words import listed
from titles.ledger.posting import Checked, Version, post_results, taken_back
from titles.loading.checking import Batch, Checker, LoadRequest, conflict, digests_on_record, relied_on
from titles.models import YearStart
from titles.results.submitting import add_version
from titles.rules.replay import TITLES, Title
from titles.standings import histories, life_titles, what_if
from titles.standings.effects import Effects, LostTitle, watching
from titles.standings.life_titles import TitleChoice, keep_titles
from titles.standings.schemes import scheme_book
from titles.years.services import KNOWN_STARTS, year_starts_begun


@dataclass
class Loaded:
    """What a load has done. The numbers are of events."""

    posted: int = 0
    corrected: int = 0
    skipped: int = 0
    held: int = 0
    new_organiser: bool = False
    lost_titles: list[LostTitle] = field(default_factory=list)  # those that lose their basis, even if they are kept


class Mistake(NamedTuple):
    """Something that a load does only with consent."""

    consent: str  # the field of `LoadRequest` that gives it
    what: str
    options: str  # what the command's user can do about it


def import_results(actor: Actor, request: LoadRequest, reason: str = "") -> Loaded:
    with checked(request) as checker:
        loaded = post_checked(actor, checker, reason)
    if request.load:
        with one_at_a_time():
            Load.objects.filter(pk=request.load.pk).update(whole=True)
    return loaded


@contextmanager
def checked(request: LoadRequest) -> Iterator[Checker]:
    """The first pass. It writes nothing to the database."""
    request.code = clean_code(request.code)
    with tempfile.TemporaryDirectory(dir=request.scratch) as folder, tempfile.TemporaryFile(dir=folder) as spool:
        files = list(_files(request, Path(folder)))
        checker = Checker(request, files, spool)
        checker.check()
        if checker.found_out:
            spool.seek(0)
            spool.truncate()
            checker = Checker(request, files, spool, checker.found_out)
            checker.check()
        yield checker


def _files(request: LoadRequest, folder: Path) -> Iterator[GivenFile]:
    for number, path in enumerate(request.paths):
        file = sorted_out(GivenFile(request.names[number], path)) if request.names else GivenFile(path.name, path)
        try:
            yield from [file] if file.clutter else unpacked(file, folder / str(number))
        except OSError as fault:
            if disk.trouble(fault):
                raise
            raise Refusal(f"{file.name} cannot be unpacked: {fault.strerror}. Nothing was loaded.") from fault


def post_checked(actor: Actor, checker: Checker, reason: str = "") -> Loaded:
    request, loaded = checker.request, Loaded(skipped=checker.skipped, held=checker.still_held)
    if checker.span is None:
        return loaded
    loaded.new_organiser, loaded.lost_titles = not checker.organiser, lost_titles(checker)
    _refuse_mistakes(checker, loaded.lost_titles)
    with one_at_a_time():
        request.go_on()
        organiser = _sanctioned(actor, request.code, checker)
        request.load = request.load or Load.objects.create(code=request.code, created_at=clock.now())
        # Before any batch: a load that is killed and repeated would not see the loss again.
        if request.titles is TitleChoice.KEEP:
            keep_titles(actor, loaded.lost_titles, reason or "Kept when its result was corrected")
    _post_all(actor, organiser, checker, reason, loaded)
    return loaded


def mistakes(checker: Checker) -> Iterator[Mistake]:
    """The probable mistakes that have no consent yet, but for the loss of a life title."""
    yield from () if checker.request.new_organiser else _mistyped_organiser(checker)
    yield from () if checker.request.no_year_starts else _missing_year_starts(checker)


def _refuse_mistakes(checker: Checker, lost: list[LostTitle]) -> None:
    request = checker.request
    objections = [
        *(f"{one.what} {one.options}" for one in mistakes(checker)),
        *life_titles.objections(lost, request.titles),
    ]
    if request.dry_run:
        request.report("", [warning("probable-mistake", objection) for objection in objections])
    else:
        life_titles.refuse(objections)


def _post_all(actor: Actor, organiser: Organiser, checker: Checker, reason: str, loaded: Loaded) -> None:
    """The second pass. A batch that takes an unforeseen life title commits only with one that wins it back."""
    request, batches = checker.request, progress.counting(checker.batches(), checker.spooled, "Posting the results")
    stored: dict[int, Original] = {}

    def original(batch: Batch) -> Original:
        if batch.file not in stored:
            stored[batch.file] = _store_file(batch, checker)
        return stored[batch.file]

    may_go = {(lost.player_id, lost.title) for lost in loaded.lost_titles}
    for first in batches:
        original(first)  # outside the lock
        with one_at_a_time(), watching() if checker.corrections else nullcontext(Effects()) as effects:
            request.go_on()
            for batch in itertools.chain([first], batches):
                _post_batch(actor, organiser, batch, original(batch), checker, reason, loaded)
                if may_go.issuperset((lost.player_id, lost.title) for lost in effects.lost_life_titles()):
                    break
            else:
                raise Refusal("A life title came to be at stake during the load, which stopped. Run it again.")
        # What this load has given, a later batch of it may take back.
        for player, effect in effects.by_player.items():
            may_go.update((player, title) for title in TITLES if effect.titles[0] < title <= effect.titles[1])
        request.progress(f"Posted {loaded.posted + loaded.corrected:,} of {checker.to_post:,} events.")
        if connection.vendor == "sqlite" and checker.to_post > len(first.events):
            time.sleep(0.01)  # SQLite's waiting writers poll for the lock: leave them a gap


@change
def _sanctioned(actor: Actor, code: str, checker: Checker) -> Organiser:
    """The organiser, made if it is new, with any sanction that a load gave it stretched over these results."""
    assert checker.span
    first_day, last_day = checker.span
    organiser = Organiser.objects.filter(code=code).first()
    if organiser is None:
        return sanction_organiser(
            actor, code=code, name=code, time_zone="UTC", first_day=first_day, last_day=last_day, from_import=True
        )
    for sanction in organiser.sanctions.filter(from_import=True):
        stretch_imported_sanction(actor, sanction, first_day, last_day)
    return organiser


def _store_file(batch: Batch, checker: Checker) -> Original:
    """Stores a file with the options that it was read by. Of one that names an erased person, only the hash."""
    request, path, hints = checker.request, checker.files[batch.file].path, checker.request.hints_for(batch.file)
    whole = not request.dry_run and batch.file not in checker.naming_erased
    with path.open("rb") as file:
        original = originals.store(file) if whole else originals.store_hash(file)
    if original.sha256 != batch.sha256:
        raise Refusal(f"{path} changed while it was being loaded. Run the command again.")
    options = {"encoding": hints.encoding, "columns": dict(hints.columns)}
    Original.objects.filter(pk=original.pk).update(events=checker.events_in[batch.file], options=options)
    return original


@change
def _post_batch(
    actor: Actor, organiser: Organiser, batch: Batch, original: Original, checker: Checker, reason: str, loaded: Loaded
) -> None:
    pairs = list(_still_to_post(organiser, batch, checker))
    loaded.skipped += len(batch.events) - len(pairs)
    assert checker.request.load
    name = "" if original.deleted_at else clean(checker.files[batch.file].name.rpartition("/")[2])[-200:]
    file = {"original_id": original.pk, "file_name": name, "load_id": checker.request.load.pk}
    now, results = clock.now(), []
    for result, event in pairs:
        correction = bool(event and event.result == Event.Result.POSTED)
        version = result.version._replace(columns=result.submission | file | {"correction": correction, "loaded": True})
        if result.held:
            _hold(actor, event or organiser.events.create(status=Event.Status.APPROVED, **result.event), version)
            loaded.held += 1
        else:
            columns: dict[str, Any] = {"status": Event.Status.APPROVED.value, "excused": True}
            columns |= {"first_submitted_at": (event and event.first_submitted_at) or now}
            columns |= {} if event and event.notified_at else result.event
            results.append(result._replace(event_pk=event.pk if event else None, event=columns, version=version))
    if not results:
        return
    waiting = Submission.objects.filter(event__in=[result.event_pk for result in results if result.event_pk]).waiting()
    waiting.update(status=Submission.Status.REPLACED, decided_at=now, decided_by=actor.name)
    keys = post_results(actor, organiser, results, "")

    corrected = sum(result.submission["correction"] for result in results)
    loaded.corrected += corrected
    loaded.posted += len(results) - corrected
    what = f"Loaded results in bulk: {len(results) - corrected} new and {corrected} corrected"
    log(actor, "results.imported", organiser, what, reason, first=keys[0], last=keys[-1])


def _hold(actor: Actor, event: Event, version: Version) -> None:
    """Leaves a result waiting at the desk."""
    event.excused = True
    submission = add_version(actor, event, version)
    log(actor, "result.submitted", submission, f"Loaded {event.described}, which is held for the secretary")


def _still_to_post(organiser: Organiser, batch: Batch, checker: Checker) -> Iterator[tuple[Checked, Event | None]]:
    """The batch's results that are not on record by now, each with its event. The site has gone on working."""
    records = Records(organiser)
    if relied_on(records) != checker.relied_on:
        raise Refusal("Rules or players' records changed during the load, which stopped. Run it again.")
    by_pk = Event.objects.in_bulk([result.event_pk for result in batch.events if result.event_pk])
    by_key = known_events(organiser, [result.event["key"] for result in batch.events if not result.event_pk])
    on_record = digests_on_record([*by_pk.values(), *by_key.values()])
    records.shared.look_up_events(by_pk)
    for result, outcome in zip(batch.events, batch.outcomes, strict=True):
        event = by_pk[result.event_pk] if result.event_pk else by_key.get(result.event["key"])
        if event and outcome in on_record[event.pk]:
            continue
        day = result.submission["end_date"]
        changed = event and (not event.live or (event.notified_at and (event.end_date != day or not result.event_pk)))
        if changed or conflict(event, checker.request.may_replace(batch.file), records) or records.sanctions.gap(day):
            name = result.event["name"]
            raise Refusal(f"“{name}” was changed on the site during the load, which stopped. Run it again.")
        yield result, event


def _if_posted(checker: Checker, keys: Collection[str]) -> Effects:
    """What the load would do to the accounts with these keys. Everyone's awards need not fit in memory.

    This is a replay and no dry run, which would post everything twice and hold the write lock for a whole load.
    `_post_all` watches the real posting too, and stops at any lost life title that this has missed.
    """
    players: dict[str, int] = {}
    for some in bulk.chunks(keys):
        players.update(accounts_for(checker.records.organiser, some).values_list("key", "player"))
    numbers, newcomers = itertools.count(histories.last_player() + 1), {}

    def points() -> Iterator[tuple[int, dt.date, int]]:
        for batch in checker.batches():
            results = [one for one in batch.events if not one.held]
            corrected = [one.event_pk for one in results if one.submission["correction"]]
            yield from taken_back(Submission.objects.filter(event__in=corrected).posted().values_list("pk", flat=True))
            for result in results:
                for key, player_ref, name, _, won, *_ in (line for line in result.lines if line[0] in keys):
                    if key not in players:
                        players[key] = next(numbers)
                        newcomers[players[key]] = name or player_ref
                    yield players[key], result.submission["end_date"], won

    effects = what_if.with_points(points(), year_starts_begun(max(checker.days)))
    effects.look_up_names()
    effects.names |= newcomers
    effects.new = set(newcomers)
    return effects


def effects_of(checker: Checker) -> Effects:
    """What the load would do to everyone."""
    keys = {line[0] for line in checker.lines()}
    return _if_posted(checker, keys) if checker.span else Effects()


def lost_titles(checker: Checker) -> list[LostTitle]:
    """The life titles that the load would take. Only a correction can take one: more points never do."""
    if not checker.corrections:
        return []
    holders = checker.records.organiser.accounts.filter(player__standing__title__gte=Title.WOBM)
    keys = set(holders.values_list("key", flat=True))
    return _if_posted(checker, keys).lost_life_titles() if keys else []


def _missing_year_starts(checker: Checker) -> Iterator[Mistake]:
    """Objects if a title would be won in a span of years that has no year start entered.

    The span is that of all the results, skipped ones too, so that an interrupted load gets the same answer again.
    """
    first_day, last_day = min(checker.days), max(checker.days)
    known = [day for day in KNOWN_STARTS if first_day < day <= last_day]
    if not known or YearStart.objects.filter(date__gt=first_day, date__lte=last_day).exists():
        return
    points: Counter[str] = Counter()
    for key, _, _, _, won, *_ in checker.lines():
        points[key] += won
    least = min(scheme.wotp for scheme in scheme_book().schemes)
    keys = {key for key in points if points[key] >= least}
    keys.update(checker.records.organiser.accounts.values_list("key", flat=True))
    if not keys:
        return
    effects = _if_posted(checker, keys)
    if winners := [effect for effect in effects.by_player.values() if effect.titles[1] > effect.titles[0]]:
        best = max(winners, key=lambda effect: effect.balances[1])
        yield Mistake(
            "no_year_starts",
            f"These results run from {spelt(first_day)} to {spelt(last_day)}, and no year start is entered in that "
            f"span, so their points would not be depreciated there. Players who would get a title: {len(winners):,}, "
            f"such as {effects.names[best.player_id]} ({best.titles[1].name}). A championship began on "
            f"{listed([day.isoformat() for day in known])}.",
            "Enter each year start first, with start_year, or give --no-year-starts to load without them.",
        )


def _mistyped_organiser(checker: Checker) -> Iterator[Mistake]:
    """Objects to a new organiser most of whose winners have accounts at one that we know."""
    if checker.organiser or not (others := Organiser.objects.in_bulk()):
        return
    paid: dict[str, set[str]] = {}
    for key, player_ref, name, *_ in checker.lines():
        paid.setdefault(key, set()).update(_names(name, player_ref))
    shared: Counter[int] = Counter()
    for keys in bulk.chunks(paid):
        accounts = Account.objects.filter(organiser__in=others, key__in=keys)
        for organiser, key, player_ref, name in accounts.values_list("organiser", "key", "player_ref", "name"):
            theirs = _names(name, player_ref)
            shared[organiser] += bool(theirs & paid[key] or not theirs or not paid[key])
    for organiser, count in shared.most_common(1):
        if 2 * count > len(paid):
            code = others[organiser].code
            yield Mistake(
                "new_organiser",
                f"This would create the organiser {checker.request.code}, though {count:,} of the {len(paid):,} "
                f"players that it pays have the id and name of an account at {code}. Each would get a second record.",
                f"Give --organiser {code} if that is who you meant, or --new-organiser if this is another. "
                "If the two are on one platform, “Share a platform's ids” at the desk then joins those records.",
            )


def _names(name: str, player_ref: str) -> set[str]:
    """The name's key. Empty where there is only an id, which then decides alone."""
    return {name_key(name)} if name and not is_only_the_id(name, player_ref) else set()
