"""What holds in every format. It is done to each reading, so that no reader can forget it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from registry.formats.facts import check_title
from registry.formats.notes import with_notes_read
from registry.formats.places import with_blank_ties
from registry.formats.stand_ins import with_stand_ins_doubted
from registry.formats.statuses import is_alarming, with_status
from registry.scoring import limits
from registry.scoring.doubts import INTERIM, TITLED_PART
from registry.scoring.findings import Report, Unreadable, errors, said_once, too_many_entrants, too_many_players
from registry.scoring.members import EMPTY_SEAT, is_phantom
from registry.scoring.ranking import Doubt, Entrant, Member, Reading, Role, Unsure, is_entrant
from registry.scoring.scale import tied_groups
from registry.scoring.scores import score_value, score_values
from registry.scoring.text import excerpt, quoted

# As a fill-in, a phantom keeps its place in the numbering, and those below move up.
PHANTOM_ONLY = (Member("", "Phantom", "", Role.FILL_IN),)
DOTTED_ID = re.compile(r"[1-9]\d{0,2}(?:\.\d{3})+")
_ZERO = re.compile(r"0[0.,% ]*")
_FEWEST_SCORES = 4  # to tell what is usual
_LOWEST_PERCENTAGE = 20
_NOT_IN_NUMBERS = re.compile(r"[^0-9.,+\-% *]")


def finished(reading: Reading) -> Reading:
    """Acts on notes, phantoms, blank ties and missing places, and marks whatever else looks odd."""
    report, ranking = Report(), reading.ranking
    if ranking and (too_many := _over_the_limits(ranking.entrants)):
        report.add(too_many.finding)
        ranking = None
    if ranking:
        faults = {finding.code for finding in errors(reading.findings)}
        entrants = with_blank_ties(list(map(_with_phantom_marked, with_notes_read(ranking.entrants, report))))
        unplaced = not any(entrant.place for entrant in entrants) and any(entrant.score for entrant in entrants)
        if unplaced and "place-invalid" not in faults:
            entrants = _ranked_by_score(entrants, report)
        entrants = _with_odd_scores_doubted(with_stand_ins_doubted(entrants), report)
        _check_accounts(entrants, report)
        if not faults:
            _check_ties(entrants, report)
        if not any(found.code in (INTERIM, TITLED_PART) for found in reading.findings):
            check_title(ranking.event, report)
        ranking = replace(ranking, entrants=tuple(entrants))
    return replace(reading, ranking=ranking, findings=tuple(said_once([*reading.findings, *report.findings])))


def _over_the_limits(entrants: Sequence[Entrant]) -> Unreadable | None:
    if len(entrants) > limits.ENTRANTS:
        return too_many_entrants(entrants[limits.ENTRANTS].where)
    return too_many_players() if sum(len(entrant.members) for entrant in entrants) > limits.PLAYERS else None


def are_phantoms(members: Sequence[Member]) -> bool:
    """Whether the members are only words for nobody, such as "Phantom" or "Sit out"."""
    if not members or (len(members) == 1 and members[0].doubts):
        return False
    return all(who.role is Role.FILL_IN and is_phantom(who.name or who.id) for who in members)


def _with_phantom_marked(entrant: Entrant) -> Entrant:
    members = entrant.members
    if members and members[0].role is Role.PLAYER and members[0].id and members[-1].id:  # as nearly all are
        return entrant
    seated = entrant._replace(members=tuple(who for who in members if who != EMPTY_SEAT))
    if seated.members and not is_entrant(seated):  # "Robots" fills both seats
        entrant, members = seated, seated.members
    split = len(members) == 2 and not members[0].id and is_phantom(members[0].name + members[1].name)  # "Sit", "Out"
    if split or are_phantoms(members) or (not members and is_phantom(entrant.team)):
        return entrant._replace(members=PHANTOM_ONLY)
    return entrant


def _ranked_by_score(entrants: list[Entrant], report: Report) -> list[Entrant]:
    """Gives places by score, highest first, in each field."""
    values = score_values([entrant.score for entrant in entrants])
    fields: dict[str, list[int]] = defaultdict(list)
    for number, (entrant, value) in enumerate(zip(entrants, values, strict=True)):
        if entrant.members and not is_entrant(entrant) and (value is None or entrant.members is PHANTOM_ONLY):
            continue
        if value is not None:
            fields[entrant.field].append(number)
        elif not entrant.disqualified:
            message = f"This entrant has no place, and we cannot be sure what its score, {quoted(entrant.score)}, is."
            report.error(
                "score-invalid",
                message if entrant.score else "This entrant has no place or score.",
                entrant.where,
                text=excerpt(entrant.score),
            )
    for numbers in fields.values():
        for place, tied in tied_groups(numbers, lambda number: -(values[number] or 0)):
            for number in tied:
                entrants[number] = entrants[number]._replace(place=place)
    report.warning("ranked-by-score")
    return entrants


def _with_odd_scores_doubted(entrants: list[Entrant], report: Report) -> list[Entrant]:
    """Doubts a word for a score, no score, or 0 among percentages: such an entrant may never have played."""
    scores = [entrant.score for entrant in entrants]
    odd = set(filter(_is_odd_score, set(scores)))
    usual = [score for score in scores if score not in odd]
    if not odd or len(usual) < _FEWEST_SCORES:
        return entrants
    few = len(usual) * 4 >= len(scores) * 3
    percentages = all(_LOWEST_PERCENTAGE <= (score_value(score) or 0) <= 100 for score in usual)

    def checked(entrant: Entrant) -> Entrant:
        score = entrant.score
        if score not in odd or not entrant.place or entrant.disqualified or not is_entrant(entrant):
            return entrant
        if re.search(r"[^\W\d]", score):
            return with_status(entrant, score, report) if few or is_alarming(score) else entrant
        if not few or (_ZERO.fullmatch(score) and not percentages):
            return entrant
        doubt = Doubt(Unsure.ENTRANT, f"its score is {quoted(score)}" if score else "it has no score")
        return entrant._replace(doubts=(*entrant.doubts, doubt))

    return list(map(checked, entrants))


def _is_odd_score(score: str) -> bool:
    return not score or bool(_ZERO.fullmatch(score) or (_NOT_IN_NUMBERS.search(score) and score_value(score) is None))


def _check_ties(entrants: Sequence[Entrant], report: Report) -> None:
    """Asks about places such as 1, 1, 2, 2, 3, 3, which are two fields, or the pairs of teams."""
    counted = Counter(entrant.place for entrant in entrants if entrant.place and not entrant.field)
    if min(counted[1], counted[2], counted[3]) > 1 and list(counted.values()).count(1) < 2:
        report.question("places-shared")


def _check_accounts(entrants: Sequence[Entrant], report: Report) -> None:
    """Asks about an id or a name that a spreadsheet may have changed, which would send points to another account."""
    keys = "".join([who.id or who.name for entrant in entrants for who in entrant.members])
    if "?" not in keys and "." not in keys:
        return
    for who, where in _may_earn(entrants):
        if "?" in (who.id or who.name):
            report.question("letters-lost", where=where, text=excerpt(who.id or who.name))
        elif DOTTED_ID.fullmatch(who.id[: limits.TEXT_LENGTH]):
            report.question("id-dotted", where=where, text=excerpt(who.id))


def _may_earn(entrants: Sequence[Entrant]) -> Iterator[tuple[Member, str]]:
    """The players in the top half, which is the most that any table of points pays."""
    places = sorted(e.place for e in entrants if e.place and not e.disqualified and is_entrant(e))
    last = places[min(len(places), max(1, len(entrants) // 2)) - 1] if places else 0
    for entrant in entrants:
        if entrant.place and entrant.place <= last and not entrant.disqualified:
            yield from ((who, entrant.where) for who in entrant.members if who.role is Role.PLAYER)
