"""Applies every decision and ban to a file's ranking, and scores it.

Every way of posting gets its awards here, so no act can undo another by accident.
"""

import datetime as dt
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property
from typing import Any

from registry.core import clock
from registry.formats.facts import names_a_part
from registry.intake.decisions import COLUMN, OF_PARTS, Choices, choices_in, earlier_field_size, last_sent
from registry.intake.records import Namesake, Records
from registry.intake.seats import Source
from registry.models import Event, Submission
from registry.models.decisions import applying_to
from registry.scoring import dates, doubts, packing
from registry.scoring.awards import Scored, place_entrants, score
from registry.scoring.findings import Finding, Level, question, warning
from registry.scoring.members import account_key, label
from registry.scoring.mends import ChangeNote, Edit, Outcome, Verb, mend, wish, without_stale_rows
from registry.scoring.questions import Ask
from registry.scoring.ranking import Award, Entrant, Kind, Ranking, Role, Stated, is_entrant, paid_awards
from registry.scoring.scale import Rules, Scale, scale_for
from registry.scoring.scrubbing import Scrub, in_changes, in_findings
from registry.scoring.wordings import BAN

BANNED = "player-banned"


class Way(Enum):
    """How a result comes to be posted."""

    UPLOAD = auto()  # by the portal or the API, and its approval
    DESK = auto()  # an amendment of a posted result
    LOAD = auto()  # `import_results`


@dataclass(frozen=True)
class Applied:
    """A file's ranking with every decision and ban applied, before it is scored."""

    records: Records
    source: Source
    event: Event | None  # None if it was not notified and is new to us
    chosen: Choices  # by the organiser
    rulings: Choices  # by the secretary
    in_file: Ranking  # the source's as it now stands, without what only the event says
    outcomes: list[Outcome]  # of the organiser's edits, in their order
    ruling_outcomes: list[Outcome]  # of the secretary's
    bans: list[Finding]  # one for each entrant that a ban has put out
    changes: list[ChangeNote]  # all of the above, in words

    @property
    def moves(self) -> list[Edit]:
        """The mends of places whose entrants were found, the secretary's last. Scoring makes them."""
        return [edit for edit, _ in (*self.outcomes, *self.ruling_outcomes) if edit and edit.other]

    @property
    def zone(self) -> str:
        return (self.event or self.records.organiser).time_zone

    @property
    def today(self) -> dt.date:
        return clock.today(self.zone)

    @property
    def rules(self) -> Rules:
        return self.records.rule_book.on(completed(self.in_file, self.event).end_date or self.today)


@dataclass(frozen=True)
class Case(Applied):
    """A scored result, as each check gets it. The three `case_of_` functions make one."""

    way: Way
    scored: Scored  # of `in_file`, completed from the event
    answers: Mapping[str, str]  # by their questions' keys
    sent_at: dt.datetime
    read_findings: Sequence[Finding] = ()  # what was found in the file, and is stored with it
    scrub: Scrub | None = None  # for any text around a new file that names someone who has been erased

    @cached_property
    def day(self) -> dt.date | None:
        """The end date, unless it is missing or cannot be right."""
        day = self.scored.ranking.end_date
        return day if day and dates.EARLIEST <= day <= self.today else None

    @cached_property
    def paid(self) -> list[Award]:
        return paid_awards(self.scored.placings)

    @property
    def versions(self) -> list[Submission]:
        """The versions that its event already has, oldest first."""
        return self.records.versions(self.event)

    @cached_property
    def namesakes(self) -> list[Namesake]:
        return self.records.namesakes(self.paid, self.distinct)

    @cached_property
    def distinct(self) -> set[str]:
        """The name-only accounts that the uploader has said are not their namesakes."""
        said = [outcome.placed for outcome in self.outcomes if outcome.placed]
        return {account_key(edit.people[edit.member]) for edit in said if edit.verb == Verb.DISTINCT}


def case_of_file(
    way: Way,
    records: Records,
    written: Ranking,
    event: Event | None,
    chosen: Choices,
    found: list[Finding],
    sent_at: dt.datetime | None = None,
    made_of: dict[str, Any] | None = None,
    of_parts: Sequence[ChangeNote] = (),
) -> Case:
    """Scores a new file's ranking, with what its sender has `chosen` and its reader `found`.

    One that is `made_of` stored parts has today's ids and stand-ins already.
    """
    day = completed(chosen.stated.over(written), event).end_date
    ranking, found, scrub = (written, found, None) if made_of else as_stored(records, written, day, found)
    source = Source.of(ranking, written)._replace(made_of=made_of)
    chosen, found = earlier_field_size(chosen, last_sent(records, event), source.places_digest, found)
    chosen = replace(chosen, edits=tuple(edit_as_known(edit, records, day) for edit in chosen.edits))
    if made_of:  # its draft outlasts a change of its parts
        chosen = replace(chosen, edits=tuple(without_stale_rows(edit, ranking.entrants) for edit in chosen.edits))

    applied = _apply(records, source, event, chosen, columns=of_parts)
    missed = _unplaced(chosen.edits, applied.outcomes)  # no decision is stored for these, so they are said instead
    found = [*found, *(_as_questions(missed) if way is Way.LOAD else missed)]  # nobody looks a load over
    case = _score(applied, way, _to_consider(applied, found), records.answers_about_names(ranking))
    changes = in_changes(scrub, case.changes) if scrub else case.changes
    return replace(case, sent_at=sent_at or case.sent_at, read_findings=found, changes=changes, scrub=scrub)


def as_stored(
    records: Records, written: Ranking, day: dt.date | None, found: list[Finding]
) -> tuple[Ranking, list[Finding], Scrub | None]:
    """A file's ranking and findings with today's ids and without the erased. It has a scrub if it named any."""
    ranking, scrub = records.as_known(written, day)
    if (reworded := records.erased.findings(found)) != found:
        found, scrub = reworded, scrub or Scrub(())
    return ranking, in_findings(scrub, found) if scrub else found, scrub


def case_of_version(records: Records, source: Source, version: Submission) -> Case:
    """Scores a stored version that is not posted, as things stand now."""
    applied = _apply_stored(records, source, version, Stated())
    found = [*packing.unpack_findings(version.packed_read_findings), *_unplaced(applied.chosen.edits, applied.outcomes)]
    case = _score(applied, Way.UPLOAD, _to_consider(applied, found), {})
    return replace(case, sent_at=version.sent_at, read_findings=found)


def case_of_amendment(
    records: Records, source: Source, posted: Submission, facts: Stated, scale: Scale, ask: Ask
) -> Case:
    """Scores a posted version under today's decisions. Its `facts` and `scale` are settled, and so is its file."""
    case = _score(_apply_stored(records, source, posted, facts), Way.DESK, [], {}, scale, ask)
    return case if posted.to_everyone else counted_once(case)


def counted_once(case: Case) -> Case:
    """The case without the awards that their winners' opening balances already cover."""
    scored, day = case.scored, case.scored.ranking.end_date
    counted = case.records.already_counted(case.paid, day) if day else []
    if not counted:
        return case
    edits = [Edit(Verb.COUNTED, at.number, at.entrant.members.index(who)) for who, at, _ in counted]
    in_file, outcomes = mend(case.in_file, edits)
    ranking, _ = mend(scored.ranking, edits)
    scored = replace(scored, ranking=ranking, placings=place_entrants(ranking.entrants, scored.scale))
    return replace(case, in_file=in_file, scored=scored, changes=[*case.changes, *_notes(outcomes)])


def _apply(
    records: Records,
    source: Source,
    event: Event | None,
    chosen: Choices,
    settled: Stated = Stated(),  # noqa: B008
    columns: Iterable[ChangeNote] = (),
) -> Applied:
    """Applies the organiser's choices, then the secretary's rulings, then the bans. The `settled` facts beat all."""
    decisions = applying_to(source.pk, records.decisions(event))
    rulings = choices_in((one for one in decisions if one.by_secretary), source)
    as_stated = chosen.stated.over(source.ranking)
    in_file, outcomes = mend(settled.over(rulings.stated.over(as_stated)), chosen.edits)
    in_file, ruling_outcomes = mend(in_file, rulings.edits)
    in_file, banned = _without_banned(in_file, records.banned_on(completed(in_file, event).end_date))

    notified = event if event and event.notified_at else None  # any other has its facts from its result
    changes = [
        *chosen.described(completed(source.ranking, notified)),
        *columns,
        *rulings.described(as_stated),
        *_notes([*outcomes, *ruling_outcomes]),
        *(ChangeNote("ban", entrant.where, f"Place {entrant.place}", BAN.format(who=who)) for entrant, who in banned),
    ]
    bans = [warning(BANNED, where=entrant.where, who=who) for entrant, who in banned]
    return Applied(records, source, event, chosen, rulings, in_file, outcomes, ruling_outcomes, bans, changes)


def _apply_stored(records: Records, source: Source, version: Submission, settled: Stated) -> Applied:
    """Does `_apply` for a stored file, whose organiser's choices are its decisions and the columns it was read with."""
    decisions = applying_to(source.pk, records.decisions(version.event))
    chosen = choices_in((one for one in decisions if not one.by_secretary), source)
    columns = [change for change in version.changes if change.code in (COLUMN, OF_PARTS)]
    return _apply(records, source, version.event, chosen, settled, columns)


def _score(
    applied: Applied,
    way: Way,
    found: list[Finding],
    earlier_answers: Mapping[str, str],
    scale: Scale | None = None,
    ask: Ask = Ask.WHAT_MATTERS,
) -> Case:
    """Scores the ranking. The secretary's answers beat the organiser's, and both beat those from earlier events."""
    event, source = applied.event, applied.source
    ranking = completed(applied.in_file, event)
    answers = {**earlier_answers, **applied.chosen.answers, **applied.rulings.answers}
    scored = score(
        sized(ranking, source.unlisted),
        applied.rules,
        special=event.special if event else None,
        found=[*found, *applied.bans],
        scale=scale,
        answers=answers,
        choices=_of_deceased(ranking, applied.records.deaths, answers),
        ask=ask,
        as_read=source.ranking,
        moves=applied.moves,
    )
    if scored.moved:
        applied = _with_moves_said(applied, scored.moved)
    if scored.moved or any(asked.chosen for asked in scored.questions):  # these can change the entrants or the boards
        boards = applied.in_file.boards if scored.ranking.boards == ranking.boards else scored.ranking.boards
        applied = replace(applied, in_file=replace(applied.in_file, entrants=scored.ranking.entrants, boards=boards))
    return Case(**vars(applied), way=way, scored=scored, answers=answers, sent_at=clock.now())


def _with_moves_said(applied: Applied, notes: Sequence[ChangeNote | None]) -> Applied:
    """Adds what each of its `moves` changed to the outcomes and the changes."""
    left = iter(notes)
    own, ruled = (
        [Outcome(edit, next(left) if edit and edit.other else change) for edit, change in outcomes]
        for outcomes in (applied.outcomes, applied.ruling_outcomes)
    )
    return replace(applied, outcomes=own, ruling_outcomes=ruled, changes=[*applied.changes, *filter(None, notes)])


def completed(ranking: Ranking, event: Event | None) -> Ranking:
    """The ranking with what it lacks from the event. A notified name and end date stand: they set the deadline."""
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


def sized(ranking: Ranking, unlisted: Mapping[str, int] | None) -> Ranking:
    """The leading places of a stored result, each with the size of its whole field."""
    if not unlisted:
        return ranking
    sizes = Counter(entrant.field for entrant in ranking.entrants if is_entrant(entrant)) + Counter(unlisted)
    entrants = [one._replace(field_size=max(one.field_size, sizes[one.field])) for one in ranking.entrants]
    return replace(ranking, entrants=tuple(entrants))


def edit_as_known(edit: Edit, records: Records, day: dt.date | None) -> Edit:
    """The edit with today's ids for its people, and stand-ins for any who have been erased."""
    known, _ = records.as_known(Ranking((Entrant(1, (*edit.people, edit.new)), Entrant(2, edit.others))), day)
    *people, new = known.entrants[0].members
    other = edit.other and edit.other._replace(people=known.entrants[1].members)
    return edit._replace(people=tuple(people), id=new.id, name=new.name, other=other)


def _without_banned(ranking: Ranking, banned: set[str]) -> tuple[Ranking, list[tuple[Entrant, str]]]:
    """The ranking with their entrants disqualified, and each of those entrants with who of it is banned."""
    if not banned:
        return ranking, []
    entrants, out = list(ranking.entrants), []
    for number, entrant in enumerate(entrants):
        who = next((who for who in entrant.members if account_key(who) in banned), None)
        if who and not entrant.disqualified and (is_entrant(entrant) or entrant.doubts or who.doubts):
            entrants[number] = entrant._replace(disqualified=True)
            out.append((entrant, label(who)))
    return replace(ranking, entrants=tuple(entrants)), out


def _notes(outcomes: Iterable[Outcome]) -> list[ChangeNote]:
    return [outcome.change for outcome in outcomes if outcome.change]


def _unplaced(edits: Sequence[Edit], outcomes: Sequence[Outcome]) -> list[Finding]:
    """A warning for each edit whose people are not in the ranking."""
    missed = [edit for edit, outcome in zip(edits, outcomes, strict=True) if not outcome.placed]
    return [warning("mend-unplaced", wording=edit.verb, who=wish(edit).before, new=edit.named) for edit in missed]


def _as_questions(unplaced: Iterable[Finding]) -> list[Finding]:
    return [replace(one, code=doubts.UNPLACED, level=Level.QUESTION) for one in unplaced]


def _to_consider(applied: Applied, found: list[Finding]) -> list[Finding]:
    """What was `found` in a file and is not settled, with the questions that its event and the rulings raise."""
    event, stated = applied.event, applied.rulings.stated
    settled = {
        doubts.BOARDS: stated.boards,
        doubts.FIELD_SIZE: stated.field_size,
        # “League Round 3” is a whole event if it was notified as one.
        doubts.TITLED_PART: event and event.notified_at and names_a_part(event.name),
    }
    found = [one for one in found if not settled.get(one.code)]
    missed_rulings = _unplaced(applied.rulings.edits, applied.ruling_outcomes)
    return [*found, *_notified_boards(applied, found), *_as_questions(missed_rulings)]


def _notified_boards(applied: Applied, found: Sequence[Finding]) -> Iterator[Finding]:
    """The notified number as another reading, if it would pay differently or the file has doubts of its own."""
    event, in_file = applied.event, applied.in_file
    if event and event.notified_at and in_file.boards:
        numbers = [in_file.boards, event.boards]
        scales = {scale_for(in_file.kind or Kind(event.kind), boards, applied.rules) for boards in numbers}
        if len(scales) > 1 or any(one.code == doubts.BOARDS for one in found):
            yield question(doubts.BOARDS, wording="notified", numbers=numbers)


def _of_deceased(
    ranking: Ranking, deaths: Mapping[str, dt.date], answers: Mapping[str, str]
) -> Iterator[doubts.Choice]:
    """Asks who played under a dead player's id. An answer stands even if the date of death has since been changed."""
    day, answered = ranking.end_date, any(key.startswith(doubts.DECEASED) for key in answers)
    if not (deaths or answered):
        return
    for number, entrant in enumerate(ranking.entrants):
        for who in entrant.members:
            dead = day and (who.role is Role.PLAYER or who.doubts) and deaths.get(account_key(who), day) < day
            if dead or (answered and doubts.key_of_question(doubts.DECEASED, "", (who,)) in answers):
                yield doubts.of_deceased(entrant, number, who)
