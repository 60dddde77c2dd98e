"""An event in parts, read as one file would be: its parts and its plan give one ranking and its findings."""

import datetime as dt
import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, Literal, NamedTuple

from django.db.models import QuerySet

from registry.events.matching import days_of
from registry.formats.reading import read
from registry.intake.decisions import OF_PARTS, Choices, carried_over
from registry.intake.records import Records
from registry.intake.seats import part_entrants, whole_sources
from registry.intake.upload import Upload, examine
from registry.models import Account, Decision, Event, EventPart, Player, Submission
from registry.models.decisions import applying_to
from registry.scoring.combining import combine
from registry.scoring.doubts import BOARDS, FIELD_SIZE, INTERIM, TITLED_PART
from registry.scoring.findings import Finding, Level, error, errors, warning
from registry.scoring.following import PLAYED
from registry.scoring.members import account_key, caseless, label
from registry.scoring.mends import ChangeNote
from registry.scoring.names import name_key
from registry.scoring.packing import unpack_facts
from registry.scoring.plan import Combined, Method, Part, Plan, Proposal, in_part, plan_from
from registry.scoring.proposing import propose
from registry.scoring.ranking import Doubt, Entrant, Hints, Kind, Member, Ranking, Reading, Role, Unsure, stated_from

MOST_PARTS = 100


def read_part(
    event: Event,
    file_name: str,
    data: bytes,
    choices: Choices | None = None,
    reader: Callable[[bytes, Hints], Reading] = read,
) -> Upload:
    """Reads a file as one of the event's parts. What was said of the whole does not apply to it."""
    choices = replace(choices or Choices(), afresh=True)
    return examine(event.organiser, file_name, data, event, choices, lambda b, h: reader(b, replace(h, part=True)))


def part_errors(upload: Upload) -> list[Finding]:
    """What keeps a file from being a part. Its date does not: the event has its own."""
    found = errors(upload.reading.findings)
    return [one for one in found if not one.code.startswith("date-")] if upload.reading.ranking else found


def part_findings(found: Iterable[Finding]) -> list[Finding]:
    """What is kept of a reader's findings on a part."""
    return [one for one in found if one.level is not Level.ERROR]


def in_force(event: Event) -> Submission | None:
    """The event's waiting version, or else its posted one."""
    return event.submissions.waiting().first() or event.submissions.posted().first()


def results_to_take(event: Event) -> QuerySet[Submission]:
    """The organiser's posted results that the event could take as parts, latest first."""
    taken = event.parts.live().exclude(result=None).values("result__event")
    theirs = Submission.objects.posted().filter(event__organiser=event.organiser_id, end_date__lte=event.end_date)
    theirs = theirs.exclude(event__in=taken).exclude(event__in=resting_on(event))
    return theirs.light().select_related("event").order_by("-end_date", "-pk")


def resting_on(event: Event) -> set[int]:
    """The keys of the event, of those that take its result as a part, of those that take theirs, and so on."""
    found, new = set[int](), {event.pk}
    while new:
        found |= new
        new = set(EventPart.objects.filter(result__event__in=new).values_list("event__id", flat=True)) - found
    return found


def read_parts(rows: Sequence[EventPart]) -> list[Part]:
    """Each part with its whole ranking. One that does not give its kind has its event's."""
    stored = part_entrants([row.pk for row in rows if not row.result_id])
    parts = []
    for row in rows:
        entrants = _as_posted(row.result) if row.result else stored[row.pk]
        ranking = row.with_facts(Ranking(entrants))
        ranking = replace(ranking, kind=ranking.kind or Kind(row.event.kind))
        settled = [code for code, fact in ((BOARDS, "boards"), (FIELD_SIZE, "field_size")) if fact in row.stated]
        parts.append(Part(row.key, row.label, ranking, tuple(one for one in row.findings if one.code not in settled)))
    return parts


def _as_posted(version: Submission) -> tuple[Entrant, ...]:
    """A version's entrants under its mends and rulings, without the doubts that have been settled."""
    found = Decision.objects.filter(event=version.event_id, verb=Decision.Verb.ANSWER).in_force().with_people()
    answers = applying_to(version.source_id, found)
    settled = {(one.topic, key) for one in answers for key in [*map(account_key, one.lineup)] or [""]}

    def unsettled(doubts: tuple[Doubt, ...], who: Member) -> tuple[Doubt, ...]:
        return tuple(d for d in doubts if (d.code, "" if d.code is Unsure.PLACE else account_key(who)) not in settled)

    def seated(who: Member) -> Member:  # an opening balance that covers this result may not cover the whole
        role = Role.PLAYER if who.role is Role.COUNTED else who.role
        return who._replace(role=role, doubts=unsettled(who.doubts, who)) if who.doubts or role != who.role else who

    return tuple(
        one._replace(members=tuple(map(seated, one.members)), doubts=unsettled(one.doubts, one.members[0]), way=())
        for one in version.ranking.entrants
    )


def _with_one_id_each(event: Event, parts: list[Part]) -> tuple[list[Part], list[Finding]]:
    """A festival's parts with each player under the first of their linked ids, unless two of those are in one part."""
    with_links = Player.objects.exclude(linked_into=None).values("linked_into")
    accounts = Account.objects.filter(organiser=event.organiser_id, player__in=with_links).exclude(player_ref="")
    players = dict(accounts.values_list("key", "player"))
    seats: dict[int, list[tuple[int, Entrant, Member]]] = defaultdict(list)
    for number, part in enumerate(parts if players else (), 1):
        for one in part.ranking.entrants:
            for who in one.members:
                if who.role in PLAYED and (player := players.get(account_key(who))):
                    seats[player].append((number, one, who))
    firsts, found = {}, []
    for own in seats.values():
        first = own[0][2]
        met = len({number for number, _, _ in own}) < len(own)
        for number, one, who in () if met else own:
            if (key := account_key(who)) != account_key(first) and key not in firsts:
                firsts[key] = first
                found.append(warning("parts-linked", where=in_part(number, one.where), who=label(first)))

    def renamed(who: Member) -> Member:
        return who._replace(id=first.id, name=first.name) if (first := firsts.get(account_key(who))) else who

    def joined(part: Part) -> Part:
        entrants = tuple(one._replace(members=tuple(map(renamed, one.members))) for one in part.ranking.entrants)
        return part._replace(ranking=replace(part.ranking, entrants=entrants))

    return list(map(joined, parts)) if firsts else parts, found


class Whole:
    """An event's parts with the plan that combines them: as they now stand, or the given `rows` and `plan`."""

    def __init__(self, event: Event, rows: Sequence[EventPart] | None = None, plan: Plan | None = None) -> None:
        self.event = event
        live = event.parts.live().select_related("original", "result__event").order_by("key")
        self._rows = list(live if rows is None else rows)
        self._said = plan or (plan_from(event.plan) if event.plan else None)

    @cached_property
    def read(self) -> list[Part]:
        """The parts with their rankings, in the order in which they were added."""
        return read_parts(self._rows)

    @property
    def confirmed(self) -> bool:
        """Whether someone has set a plan that has all these parts."""
        return self._said is not None and set(self._said.order) == {row.key for row in self._rows}

    def proposal(self, method: Method | None = None, best: int = 0) -> Proposal:
        return propose(self.read, method, best) if self._rows else Proposal(Plan(method or Method.SESSIONS, ()), "")

    @cached_property
    def _in_use(self) -> Proposal:
        """The plan that was set, with any newer part where it fits best. Without one, the plan that we propose."""
        said = self._said
        if said and self.confirmed:
            return Proposal(said, "")
        if not (said and said.stages):
            proposed = self.proposal(*((said.method, said.best) if said else ()))
            return proposed._replace(plan=proposed.plan.answered(said.answers if said else {}))
        by_key, stages = {part.key: part for part in self.read}, [list(stage) for stage in said.stages]
        order = [*said.order, *(key for key in by_key if key not in said.order)]
        for stage in propose([by_key[key] for key in order], said.method, said.best, in_order=True).plan.stages:
            if new := [key for key in stage if key not in said.order]:
                if stage[0] in stages[-1]:
                    stages[-1] += new
                else:
                    stages.append(new)
        return Proposal(replace(said, stages=tuple(map(tuple, stages))), "The newer parts come after the others.")

    @property
    def plan(self) -> Plan:
        return self._in_use.plan

    @property
    def reason(self) -> str:
        """Why we propose the plan. Empty once it is confirmed."""
        return self._in_use.reason

    @property
    def parts(self) -> list[EventPart]:
        """The parts in order of play."""
        by_key = {row.key: row for row in self._rows}
        return [by_key[key] for key in self.plan.order]

    @cached_property
    def _counting(self) -> Plan:
        """The plan without the posted results that have been withdrawn."""
        plan = self.plan
        for row in self._rows:
            plan = plan.without(row.key) if row.withdrawn else plan
        return plan

    @cached_property
    def combined(self) -> Combined:
        plan = self._counting
        if len(self._rows) < 2:
            return Combined(None, (error("parts-few", "A result in parts needs at least two of them."),))
        if not plan.order:
            return Combined(None, (error("parts-few", "The result of each of its parts has been withdrawn."),))
        by_key = {part.key: part for part in self.read}
        parts, linked = [by_key[key] for key in plan.order], list[Finding]()
        if plan.method is Method.BEST:
            parts, linked = _with_one_id_each(self.event, parts)
        combined = combine(parts, plan)
        ranking = combined.ranking and self._named(combined.ranking, by_key[plan.order[-1]].ranking)
        return combined._replace(ranking=ranking, findings=(*self._about_parts(), *linked, *combined.findings))

    def _named(self, ranking: Ranking, last: Ranking) -> Ranking:
        """The ranking under its event's name, id and start, since a part's own are not the whole's."""
        event = self.event
        # If the last part is of another day than the notified end, the checklist says so: one may be missing.
        day = (last.end_date and ranking.end_date) or event.end_date
        day = day if event.notified_at else max(day, event.end_date)
        own: dict[str, Any] = {"event": event.name, "event_id": event.event_id, "start_time": event.start_time}
        return replace(ranking, **own, end_date=day, possible_dates=(), started_at=None)

    def _about_parts(self) -> Iterable[Finding]:
        first = min(days_of(self.event)) - dt.timedelta(days=1) if self.event.notified_at else dt.date.min
        for row in self.parts:
            if row.withdrawn:
                yield warning("part-withdrawn", name=row.label)
            elif (day := row.facts.end_date) and day < first:
                yield warning("part-early", name=row.label, day=day.isoformat())

    @property
    def made_of(self) -> dict[str, Any]:
        """What a version stores of this, as `Submission.made_of`."""
        rows = self.parts
        return {
            "plan": self._counting.packed(),
            "parts": [row.pk for row in rows if not row.withdrawn],
            # So that a withdrawn result can come back to its place.
            "all": {"plan": self.plan.packed(), "parts": [row.pk for row in rows]},
        }

    @property
    def unsent(self) -> bool:
        """Whether the parts or the plan differ from those of the version in force."""
        return Event.objects.filter(pk=self.event.pk).with_unsent_parts().exists()

    def upload(
        self, choices: Choices | None = None, arrived_at: dt.datetime | None = None, after: Submission | None = None
    ) -> Upload:
        """The whole, to be checked like any file. What was chosen for the last version, or that `after`, holds."""
        event, (ranking, findings, _), choices = self.event, self.combined, choices or Choices()
        if ranking and (size := ranking.field_size):  # a version stores a stated size as a fact, not with its seats
            ranking = replace(ranking, entrants=tuple(one._replace(field_size=0) for one in ranking.entrants))
            choices = replace(choices, stated=replace(choices.stated, field_size=choices.stated.field_size or size))
        records, reading = Records(event.organiser), Reading(ranking, findings, "parts")
        choices = carried_over(choices, records, event, reading, after)
        return Upload(
            records, "", b"", reading, choices, event, None, (), arrived_at, self.made_of, list(self._said_by_hand())
        )

    def _said_by_hand(self) -> Iterable[ChangeNote]:
        """What was stated about each part, and the answers about combining them, as the secretary is shown them."""
        for number, row in enumerate((row for row in self.parts if not row.withdrawn), 1):
            chosen = Choices(stated_from(row.stated), **row.options)
            for note in chosen.described(unpack_facts(row.file_facts)):
                yield note._replace(code=OF_PARTS, where=in_part(number, note.where))
        for asked in self.combined.questions:
            if asked.answer:
                yield ChangeNote(OF_PARTS, "parts", asked.message, dict(asked.options)[asked.answer])


def examine_whole(event: Event, choices: Choices | None = None, arrived_at: dt.datetime | None = None) -> Upload:
    return Whole(event).upload(choices, arrived_at)


class Further(NamedTuple):
    """What one more file for an event is likely to be."""

    likely: Literal["same", "correction", "part"]
    part: EventPart | None = None  # the one that it repeats or corrects. None for a result that is one file


def further_file(upload: Upload) -> Further | None:
    """Whether a file is likelier a correction or another part. None if nothing suggests that the event has parts."""
    event, ranking = upload.event, upload.reading.ranking
    if event and ranking is None and not upload.made_of:  # a part may name its teams only
        ranking = read_part(event, upload.sent_as, upload.data, upload.choices).reading.ranking
    if ranking is None or upload.made_of:
        return None
    rows = list(event.parts.live().select_related("original", "result").order_by("key")) if event else []
    earlier: list[tuple[EventPart | None, EventPart | Submission, Ranking]]
    earlier = [(row, row, part.ranking) for row, part in zip(rows, read_parts(rows), strict=True)]
    if event and not rows and (version := one_file(event)):
        earlier = [(None, version, whole_sources([version])[version.pk].ranking)]
    if not earlier:
        return Further("part") if any(one.code in (INTERIM, TITLED_PART) for one in upload.reading.findings) else None
    sha256 = hashlib.sha256(upload.data).hexdigest()
    for row, stored, _ in earlier:
        if stored.original and stored.original.sha256 == sha256:
            return Further("same", row)
    likeness = [_likeness(ranking, other, stored.file_name == upload.sent_as) for _, stored, other in earlier]
    return Further("correction", earlier[likeness.index(max(likeness))][0]) if max(likeness) > 0.5 else Further("part")


def one_file(event: Event) -> Submission | None:
    """The event's result, if that is a single file which is posted, waits, or was returned for mending."""
    version = in_force(event) or event.submissions.order_by("version").last()
    return version if version and not version.made_of and version.status in ("waiting", "posted", "returned") else None


def _likeness(new: Ranking, old: Ranking, same_name: bool) -> float:
    """Over a half if one ranking is likely to correct the other: most scores stand, or it is the same sitting."""

    def share(lines: list[Counter[Any]]) -> float:
        return (lines[0] & lines[1]).total() / max(lines[0].total(), lines[1].total(), 1)

    both = (new.entrants, old.entrants)
    people = [[frozenset(map(account_key, one.members)) for one in entrants] for entrants in both]
    results = [[one.score or one.place for one in entrants] for entrants in both]
    standing = share([Counter(zip(*pair, strict=True)) for pair in zip(people, results, strict=True)])
    if new.end_date and old.end_date and new.end_date != old.end_date:
        return standing if len(new.entrants) > 3 else 0  # so few can have the same places by chance
    same_id = bool(new.event_id) and caseless(new.event_id) == caseless(old.event_id)
    same_sitting = (same_id or same_name) and (name_key(new.event), new.start_time) == (
        name_key(old.event),
        old.start_time,
    )
    return max(standing, 0.6 * same_sitting * (share(list(map(Counter, people))) >= 0.5))
