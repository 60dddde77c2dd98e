"""The one way from a file's ranking to its awards. It applies every decision and ban, so no act can undo another."""

import datetime as dt
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cached_property

from registry.core import clock
from registry.formats.counts import names_a_part
from registry.intake.decisions import COLUMN, Choices, choices_in, earlier_field_size, last_sent
from registry.intake.records import Namesake, Records
from registry.intake.seats import Source
from registry.models import Event, Submission
from registry.models.decisions import applying_to
from registry.scoring import dates, doubts, packing
from registry.scoring.awards import Scored, place_entrants, score
from registry.scoring.doubts import BOARDS
from registry.scoring.findings import Finding, Level, question, warning
from registry.scoring.members import account_key, label
from registry.scoring.mends import ChangeNote, Edit, Outcome, Verb, mend, wish
from registry.scoring.questions import Ask
from registry.scoring.ranking import Award, Entrant, Kind, Ranking, Role, Stated, is_entrant, paid_awards
from registry.scoring.scale import Rules, Scale, scale_for
from registry.scoring.scrubbing import Scrub
from registry.scoring.wordings import BAN


class Way(Enum):
    UPLOAD = auto()  # by the portal or the API, and its approval
    DESK = auto()  # an amendment of a posted result
    LOAD = auto()  # `import_results`
    TAKE_OVER = auto()  # of opening balances


@dataclass
class Case:
    """What is to be checked."""

    way: Way
    records: Records
    source: Source
    in_file: Ranking  # the source's, with every decision and ban applied
    scored: Scored  # that, completed from the event
    event: Event | None = None
    sent_at: dt.datetime = field(default_factory=clock.now)
    read_findings: list[Finding] = field(default_factory=list)
    changes: list[ChangeNote] = field(default_factory=list)
    chosen: Choices = field(default_factory=Choices)  # by the organiser
    rulings: Choices = field(default_factory=Choices)  # by the secretary
    outcomes: Sequence[Outcome] = ()  # of the organiser's edits
    answers: Mapping[str, str] = field(default_factory=dict)

    @property
    def zone(self) -> str:
        return (self.event or self.records.organiser).time_zone

    @cached_property
    def today(self) -> dt.date:
        return clock.today(self.zone)

    @cached_property
    def day(self) -> dt.date | None:
        """The end date, unless it is missing or cannot be right."""
        day = self.scored.ranking.end_date
        return day if day and dates.EARLIEST <= day <= self.today else None

    @cached_property
    def paid(self) -> list[Award]:
        return paid_awards(self.scored.placings)

    @property
    def replaced_late(self) -> Submission | None:
        versions = self.records.versions(self.event)
        return replaced_late(self.event, versions, self.sent_at) if self.event else None

    @cached_property
    def namesakes(self) -> list[Namesake]:
        return self.records.namesakes(self.paid, self.distinct)

    @cached_property
    def distinct(self) -> set[str]:
        """The name-only accounts that the uploader has said are not their namesakes."""
        said = [outcome.placed for outcome in self.outcomes if outcome.placed]
        return {account_key(edit.people[edit.member]) for edit in said if edit.verb == Verb.DISTINCT}


BANNED = "player-banned"


def case_of_file(
    way: Way,
    records: Records,
    written: Ranking,
    event: Event | None,
    chosen: Choices,
    found: list[Finding],
    sent_at: dt.datetime | None = None,
) -> tuple[Case, Scrub | None]:
    """For a ranking as a file has it. With a scrub for the text around it, if it names anyone who has been erased."""
    day = completed(chosen.stated.over(written), event).end_date

    def known(edit: Edit) -> Edit:
        named = records.as_known(Ranking((Entrant(1, (*edit.people, edit.new)),)), day)[0].entrants[0].members
        return edit._replace(people=named[:-1], id=named[-1].id, name=named[-1].name)

    ranking, scrub = records.as_known(written, day)
    if (reworded := records.erased.findings(found)) != found:
        found, scrub = reworded, scrub or Scrub(())
    source, found = Source.of(ranking, written), scrub.findings(found) if scrub else found
    chosen, found = earlier_field_size(chosen, last_sent(records, event), source.places_digest, found)
    chosen = replace(chosen, edits=tuple(map(known, chosen.edits)))
    case = case_of(way, records, source, event, chosen=chosen, found=found, sent_at=sent_at)
    case.changes = scrub.changes(case.changes) if scrub else case.changes
    return case, scrub


def case_of(
    way: Way,
    records: Records,
    source: Source,
    event: Event | None,
    *,
    version: Submission | None = None,
    chosen: Choices | None = None,
    found: Iterable[Finding] = (),
    sent_at: dt.datetime | None = None,
    settled: Stated | None = None,
    scale: Scale | None = None,
    count_once: bool = False,
    ask: Ask = Ask.WHAT_MATTERS,
) -> Case:
    """A new file comes with what its sender has `chosen` and its reader `found`. A `version` has those on record.

    The facts that are `settled` and a given `scale` stand, as when a posted result is amended. With `count_once`, an
    award that an opening balance covers is left out.
    """
    decisions = applying_to(source.pk, records.decisions(event))
    rulings = choices_in((one for one in decisions if one.by_secretary), source)
    chosen = chosen or choices_in((one for one in decisions if not one.by_secretary), source)
    if version and way is not Way.DESK:
        found, sent_at = packing.unpack_findings(version.packed_read_findings), version.sent_at
    read_findings, read = list(found), source.ranking

    in_file = (settled or Stated()).over(rulings.stated.over(chosen.stated.over(read)))
    in_file, outcomes = mend(in_file, (*chosen.edits, *rulings.edits))
    day = completed(in_file, event).end_date
    in_file, bans = _without_banned(in_file, records.banned_on(day))
    ranking = completed(in_file, event)
    rules = records.rule_book.on(day or clock.today((event or records.organiser).time_zone))

    found = [one for one in read_findings if one.code not in _answered_by(rulings, event)]
    if way is not Way.DESK:
        missed = list(_unplaced(chosen.edits, outcomes))  # these are not kept, so they are said with the file
        if way is Way.LOAD:  # which nobody looks over
            missed = [replace(one, code=doubts.UNPLACED, level=Level.QUESTION) for one in missed]
        read_findings += missed
        found += [*missed, *notified_boards(in_file, event, rules, found)]
        found += [
            replace(one, code=doubts.UNPLACED, level=Level.QUESTION)
            for one in _unplaced(rulings.edits, outcomes[len(chosen.edits) :])
        ]
    found += [warning(BANNED, where=entrant.where, who=who) for entrant, who in bans]
    answers = {**({} if source.pk else records.who_is_a_player(read)), **chosen.answers, **rulings.answers}
    special, deaths = tuple(event.special_table or ()) if event else (), _of_deceased(ranking, records.deaths, answers)
    scored = score(sized(ranking, source.unlisted), rules, special, found, scale, answers, deaths, ask, read)
    if any(asked.chosen for asked in scored.questions):
        answered = {
            name: now
            for name in ("entrants", "boards")
            if (now := getattr(scored.ranking, name)) != getattr(ranking, name)
        }
        in_file = replace(in_file, **answered)

    notified = event if event and event.notified_at else None  # any other has its facts from its result
    changes = [
        *chosen.described(completed(read, notified)),
        *(change for change in (version.changes if version else ()) if change.code == COLUMN),
        *rulings.described(chosen.stated.over(read)),
        *(outcome.change for outcome in outcomes if outcome.change),
        *(ChangeNote("ban", entrant.where, f"Place {entrant.place}", BAN.format(who=who)) for entrant, who in bans),
    ]
    counted = records.already_counted(scored.placings, day) if count_once and day else []
    if edits := [Edit(Verb.COUNTED, at.number, at.entrant.members.index(who)) for who, at, _ in counted]:
        (in_file, made), ranking = mend(in_file, edits), mend(scored.ranking, edits)[0]
        scored = replace(scored, ranking=ranking, placings=place_entrants(ranking.entrants, scored.scale))
        changes += [outcome.change for outcome in made if outcome.change]
    made_here = (chosen, rulings, outcomes[: len(chosen.edits)], answers)
    return Case(
        way, records, source, in_file, scored, event, sent_at or clock.now(), read_findings, changes, *made_here
    )


def _answered_by(rulings: Choices, event: Event | None) -> set[str]:
    """The readers' questions that need no asking. “League Round 3” is a whole event if it was notified as one."""
    notified_so = event and event.notified_at and names_a_part(event.name)
    stated = rulings.stated
    known = {doubts.BOARDS: stated.boards, doubts.FIELD_SIZE: stated.field_size, doubts.TITLED_PART: notified_so}
    return {code for code in known if known[code]}


def _without_banned(ranking: Ranking, banned: set[str]) -> tuple[Ranking, list[tuple[Entrant, str]]]:
    """With each entrant that is out, and who of it is banned."""
    entrants, bans = list(ranking.entrants) if banned else [], []
    for number, entrant in enumerate(entrants):
        who = next((who for who in entrant.members if account_key(who) in banned), None)
        if who and not entrant.disqualified and (is_entrant(entrant) or entrant.doubts or who.doubts):
            entrants[number] = entrant._replace(disqualified=True)
            bans.append((entrant, label(who)))
    return (replace(ranking, entrants=tuple(entrants)) if bans else ranking), bans


def _unplaced(edits: Sequence[Edit], outcomes: Sequence[Outcome]) -> Iterator[Finding]:
    for edit in (edit for edit, outcome in zip(edits, outcomes, strict=False) if not outcome.placed):
        yield warning("mend-unplaced", wording=edit.verb, who=wish(edit).before, new=label(edit.new))


def _of_deceased(
    ranking: Ranking, deaths: Mapping[str, dt.date], answers: Mapping[str, str]
) -> Iterator[doubts.Choice]:
    """An answer stands even if the date of death has since been changed."""
    day, answered = ranking.end_date, any(key.startswith(doubts.DECEASED) for key in answers)
    for number, entrant in enumerate(ranking.entrants) if deaths or answered else ():
        for who in entrant.members:
            dead = day and (who.role is Role.PLAYER or who.doubts) and deaths.get(account_key(who), day) < day
            if dead or (answered and doubts.key_of_question(doubts.DECEASED, "", (who,)) in answers):
                yield doubts.of_deceased(entrant, number, who)


def sized(ranking: Ranking, unlisted: Mapping[str, int] | None) -> Ranking:
    """The leading places of a stored result, each with the size of its whole field."""
    if not unlisted:
        return ranking
    listed = Counter(entrant.field for entrant in ranking.entrants if is_entrant(entrant))
    sizes = {field: listed[field] + unlisted.get(field, 0) for field in {entrant.field for entrant in ranking.entrants}}
    entrants = (
        entrant._replace(field_size=max(entrant.field_size, sizes[entrant.field])) for entrant in ranking.entrants
    )
    return replace(ranking, entrants=tuple(entrants))


def completed(ranking: Ranking, event: Event | None) -> Ranking:
    """The file says what was played. A notified event's name and end date stand, as they set the deadline."""
    if event is None:
        return ranking
    notified = event.notified_at is not None
    return replace(
        ranking,
        event=event.name if notified else ranking.event or event.name,
        end_date=event.end_date if notified else ranking.end_date or event.end_date,
        kind=ranking.kind or Kind(event.kind),
        boards=event.boards if ranking.boards is None else ranking.boards,
    )


def notified_boards(in_file: Ranking, event: Event | None, rules: Rules, found: Sequence[Finding]) -> list[Finding]:
    """The notified number as another reading, if it would pay differently or the file has doubts of its own."""
    if not (event and event.notified_at and in_file.boards):
        return []
    kind, numbers = in_file.kind or Kind(event.kind), (in_file.boards, event.boards)
    if len({scale_for(kind, boards, rules) for boards in numbers}) == 1 and not any(f.code == BOARDS for f in found):
        return []
    return [question(BOARDS, wording="notified", numbers=list(numbers))]


def replaced_late(event: Event, versions: Sequence[Submission], sent_at: dt.datetime) -> Submission | None:
    """The version that one sent after the deadline is held against."""
    if sent_at < event.deadline or event.first_submitted_at is None:
        return None
    earlier = [version for version in reversed(versions) if version.sent_at < sent_at]
    posted = [version for version in earlier if version.status == Submission.Status.POSTED]
    return next(iter(posted or [version for version in earlier if version.sent_at < event.deadline]), None)
