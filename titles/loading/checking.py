"""The first pass: every event of every file is scored and compared with what is on record."""

import datetime as dt
import hashlib
import pickle
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import IO

from django.db.models import Max

from registry.core import clock
from registry.core.refusal import Refusal
from registry.formats.reading import read_events
from registry.intake import event_checks, matching
from registry.intake.assessment import scored_columns
from registry.intake.masks import Masks
from registry.intake.matching import Match
from registry.intake.record_checks import COUNTS_AS_SENT, check_bans, check_cut_off, check_staff_changes
from registry.intake.sanctions import Cover
from registry.models import Account, Ban, Event, Organiser, Submission
from registry.models.rules import RuleBook
from registry.scoring import packing
from registry.scoring.dates import spelt
from registry.scoring.findings import Finding, error, errors, warning
from registry.scoring.names import name_key
from registry.scoring.ranking import Ranking, Reading
from registry.scoring.result import score
from registry.services.results import event_columns
from titles.ledger.entries import lines_of
from titles.loading.batches import Batch, Checked, Request, conflict, digests_on_record

# Small enough that a batch soon gives the write lock back.
EVENTS_AT_ONCE, ENTRANTS_AT_ONCE = 500, 10_000


class Checker:
    """Writes what it has checked to `spool`, so that files of any size fit in memory."""

    def __init__(self, request: Request, spool: IO[bytes]) -> None:
        self.request, self.spool = request, spool
        self.organiser = Organiser.objects.filter(code=request.code).first()
        self.zone = self.organiser.time_zone if self.organiser else "UTC"
        self.cover = Cover(self.organiser) if self.organiser else None
        self.rule_book, self.today = RuleBook(), clock.today(self.zone)
        self.notified = bool(self.organiser and self.organiser.events.exclude(notified_at=None).exists())
        self.masks = Masks(self.organiser) if self.organiser else None
        self.naming_erased: set[Path] = set()
        self.cut_off = Account.objects.exclude(cut_off=None).aggregate(day=Max("cut_off"))["day"] or dt.date.min
        self.any_bans = Ban.objects.exists()
        self.seen: dict[str | int, str] = {}
        self.rankings: set[str] = set()
        self.span: tuple[dt.date, dt.date] | None = None
        self.count = self.to_post = self.skipped = self.faulty = 0

    def check(self) -> None:
        for path in self.request.paths:
            try:
                with path.open("rb") as file:
                    sha256 = hashlib.file_digest(file, "sha256").hexdigest()
                for readings in _batched(read_events(path, self.request.hints)):
                    if events := self._check_batch(path, readings):
                        pickle.dump(Batch(path, sha256, events), self.spool)
                    self.request.progress(f"Checked {self.count:,} events.")
            except OSError as fault:
                raise Refusal(f"{path} cannot be read: {fault.strerror}. Nothing was loaded.") from fault
        if self.faulty:
            raise Refusal(f"Nothing was loaded: there are errors in {self.faulty:,} of {self.count:,} events.")

    def batches(self) -> Iterator[Batch]:
        self.spool.seek(0)
        while True:
            try:
                yield pickle.load(self.spool)
            except EOFError:
                return

    def _check_batch(self, path: Path, readings: list[Reading]) -> list[Checked]:
        rankings = [reading.ranking and self.request.stated.over(reading.ranking) for reading in readings]
        matches = self._on_record(rankings)
        events = [match.event if match.sure else None for match in matches]
        on_record = digests_on_record([event for event in events if event])
        passed: list[tuple[str, Checked]] = []
        for reading, ranking, event, match in zip(readings, rankings, events, matches, strict=True):
            self.count += 1
            findings, checked = list(reading.findings), None
            if ranking and self.masks:
                ranking, scrub = self.masks.masked(ranking)
                if scrub:
                    findings = scrub.findings(findings)
                    self.naming_erased.add(path)
            about = f"{path.name}: " + (_named(ranking) if ranking else "")
            if ranking:
                findings, checked = self._check_event(ranking, findings, event, on_record)
            if ranking and any(name_key(other.name) == name_key(ranking.event) for other in match.candidates):
                findings.append(error("event-unclear", "Several notified events fit this one. Give its start_time."))
            self.request.report(about, findings)
            if errors(findings):
                self.faulty += 1
            elif checked:
                passed.append((about, checked))
            else:
                self.skipped += 1
        self._warn_of_twins(passed)
        self.to_post += len(passed)
        return [checked for _, checked in passed]

    def _on_record(self, rankings: list[Ranking | None]) -> list[Match]:
        if self.organiser is None:
            return [Match()] * len(rankings)
        keys = [matching.key_of(ranking) if ranking else "" for ranking in rankings]
        known = matching.known_events(self.organiser, keys)
        matches = [Match(known.get(key)) for key in keys]
        for index, (ranking, key) in enumerate(zip(rankings, keys, strict=True)):
            if ranking and self.notified and not (key in known and known[key].key == key):
                matches[index] = matching.match_event(self.organiser, ranking)
        return matches

    def _check_event(
        self, in_file: Ranking, read: list[Finding], event: Event | None, on_record: dict[int, set[str]]
    ) -> tuple[list[Finding], Checked | None]:
        ranking = event_checks.completed(in_file, event)
        special = event.special_table if event and event.status == Event.Status.APPROVED else None
        scored = score(ranking, self.rule_book.on(ranking.end_date or self.today), tuple(special or ()), read)
        findings = [*event_checks.check_identity(ranking, self.today), *scored.findings]
        if errors(findings) or ranking.end_date is None:
            return findings, None
        places, awards = packing.digests(scored.placings, ranking.end_date)
        facts = event_columns(ranking, self.zone)
        identity = event.pk if event else facts["key"]
        if earlier := self.seen.get(identity):
            twice = error("event-twice", "This event comes twice in these files, with different results.")
            return ([] if earlier == awards else [twice]), None
        self.seen[identity] = awards
        if event and awards in on_record.get(event.pk, ()):
            return [], None
        held: list[Finding] = []
        if self.organiser and ranking.end_date < self.cut_off:
            held += check_cut_off(self.organiser, scored.placings, ranking.end_date)
        if self.organiser and self.any_bans:
            held += check_bans(self.organiser, scored.placings, ranking.end_date)
        findings += [*held, *self._check_record(in_file, ranking.end_date, event)]
        columns = scored_columns(in_file, replace(scored, findings=findings), read)
        columns |= {"places_digest": places, "awards_digest": awards}
        return findings, Checked(event.pk if event else None, facts, columns, lines_of(scored.placings), bool(held))

    def _check_record(self, in_file: Ranking, day: dt.date, event: Event | None) -> Iterator[Finding]:
        self.span = (min(self.span[0], day), max(self.span[1], day)) if self.span else (day, day)
        if self.cover and (gap := self.cover.gap(day)):
            stretches = any(sanction.from_import for sanction in self.cover.sanctions)
            if not (stretches and self.cover.state(day) == "not sanctioned" and not self.cover.suspensions):
                yield error("no-sanction", gap)
        if event:
            if fault := conflict(event, self.request.replace):
                yield fault
            yield from check_staff_changes(event)
            for finding in event_checks.check_notification(in_file, event, clock.now()):
                unapproved = finding.code == "table-unapproved"
                yield (error(finding.code, "Decide on this event's special table first.") if unapproved else finding)

    def _warn_of_twins(self, passed: list[tuple[str, Checked]]) -> None:
        wanted = [checked.submission["places_digest"] for _, checked in passed]
        twins = Submission.objects.filter(places_digest__in=wanted).values_list("places_digest", "event", "status")
        sent_for: dict[str, set[int]] = defaultdict(set)
        for digest, event_pk, status in twins:
            if status in COUNTS_AS_SENT:
                sent_for[digest].add(int(event_pk))
        for (about, checked), places in zip(passed, wanted, strict=True):
            if places in self.rankings or sent_for[places] - {checked.event_pk}:
                self.request.report(about, [warning("same-ranking", "Another event has the very same ranking.")])
            self.rankings.add(places)


def _named(ranking: Ranking) -> str:
    name = f"“{ranking.event}”" if ranking.event else ranking.event_id
    return f"{name}{f' of {spelt(ranking.end_date)}' if ranking.end_date else ''}: " if name else ""


def _batched(readings: Iterator[Reading]) -> Iterator[list[Reading]]:
    batch: list[Reading] = []
    entrants = 0
    for reading in readings:
        batch.append(reading)
        entrants += len(reading.ranking.entrants) if reading.ranking else 0
        if len(batch) >= EVENTS_AT_ONCE or entrants >= ENTRANTS_AT_ONCE:
            yield batch
            batch, entrants = [], 0
    if batch:
        yield batch
