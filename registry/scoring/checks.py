"""Checks that need nothing but the ranking itself. Each reports every fault, not the first."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from registry.scoring import limits
from registry.scoring.countries import country_code
from registry.scoring.findings import Finding, error, warning
from registry.scoring.members import ELSEWHERE, account_key
from registry.scoring.ranking import Award, Entrant, Kind, Member, Placing, Ranking, Role, awards, is_entrant
from registry.scoring.scale import Rules, Scale, bands
from registry.scoring.text import excerpt

_MEMBERS = {
    Kind.INDIVIDUAL: (1, 1, "An entrant in an individual event is one player"),
    Kind.PAIRS: (2, 2, "A pair has two players"),
    Kind.TEAMS: (4, limits.MEMBERS, f"A team has from 4 to {limits.MEMBERS} players"),
}


# What the reader could not make out is not reported again under one of these.
_FOLLOW_FROM_UNREAD = frozenset(
    {"kind-missing", "boards-missing", "place-missing", "members-count", "member-empty", "field-missing"}
)


def check_ranking(
    ranking: Ranking, placings: Sequence[Placing], rules: Rules, unread: Sequence[Finding]
) -> Iterator[Finding]:
    """Runs every check of this module. `unread` is the reader's errors, which are not repeated."""
    rows = {where for finding in unread for where in (finding.where, *finding.also) if where}
    topics = {finding.code.split("-")[0] for finding in unread}
    for finding in (
        *check_facts(ranking, rules),
        *check_entrants(ranking),
        *check_places(ranking.entrants),
        *check_people(placings),
        *check_field_sizes(placings),
    ):
        repeated = finding.where in rows if finding.where else finding.code.split("-")[0] in topics
        if not (repeated and finding.code in _FOLLOW_FROM_UNREAD):
            yield finding


def check_facts(ranking: Ranking, rules: Rules) -> Iterator[Finding]:
    kind, boards = ranking.kind, ranking.boards
    if kind is None:
        yield error("kind-missing", "The file does not say whether this is pairs, individual or teams.")
    if boards is None:
        yield error("boards-missing", "The file does not say how many boards were played.")
    elif not 1 <= boards <= limits.BOARDS:
        yield error("boards-invalid", f"The number of boards must be from 1 to {limits.BOARDS:,}.")
    elif kind and boards < (fewest := bands(kind, rules)[0].fewest_boards):
        yield warning("too-short", fewest=fewest, boards=boards)
    if max(len(ranking.event), len(ranking.event_id)) > limits.TEXT_LENGTH:
        yield error("text-too-long", f"The event's name or id is over {limits.TEXT_LENGTH} characters long.")


def check_entrants(ranking: Ranking) -> Iterator[Finding]:
    if not any(map(is_entrant, ranking.entrants)):
        yield error("no-entrants", "The ranking has no players in it.")
    fewest, most, rule = _MEMBERS[ranking.kind] if ranking.kind else (0, limits.MEMBERS, "That is too many")
    # If every entrant has three, the kind is wrong, or a column is.
    substitutes = ranking.kind is Kind.PAIRS and any(len(entrant.members) == 2 for entrant in ranking.entrants)
    for entrant in ranking.entrants:
        if len(entrant.team) > limits.NOTED_LENGTH:
            yield error("text-too-long", f"A team's name is over {limits.NOTED_LENGTH} characters long.", entrant.where)
        if substitutes and len(entrant.members) == 3:
            if all(who.role is Role.PLAYER for who in entrant.members):
                yield warning("substitute", where=entrant.where)
        elif not fewest <= len(entrant.members) <= most and (is_entrant(entrant) or not entrant.members):
            yield error("members-count", f"{rule}, but this lists {len(entrant.members)}.", entrant.where, name="")
        for who in entrant.members:
            if who.role is Role.UNNAMED and not who.doubts:
                if who != ELSEWHERE:  # combining has said who that is
                    yield warning("unnamed", where=entrant.where, text=excerpt(who.name))
            elif not who.id and not who.name:
                yield error("member-empty", "A player has neither an id nor a name.", entrant.where)
            elif len(who.id) > limits.TEXT_LENGTH or len(who.name) > limits.TEXT_LENGTH:
                message = f"A name or id is over {limits.TEXT_LENGTH} characters long."
                yield error("text-too-long", message, entrant.where)


def check_places(entrants: Sequence[Entrant]) -> Iterator[Finding]:
    fields: dict[str, list[Entrant]] = defaultdict(list)
    for entrant in entrants:
        if entrant.place is None and entrant.members and not is_entrant(entrant):
            continue
        fields[entrant.field].append(entrant)
        if entrant.place is None and not entrant.disqualified:
            yield error("place-missing", "This entrant has no place.", entrant.where)
    if "" in fields and len(fields) > 1:
        for entrant in fields[""]:
            message = "Others are ranked as North-South or East-West, but this entrant is neither."
            yield error("field-missing", message, entrant.where)
        return
    for field in fields.values():
        yield from _check_field(field)


def _check_field(field: list[Entrant]) -> Iterator[Finding]:
    placed = sorted((e for e in field if e.place is not None), key=lambda e: e.place or 0)
    # An entrant without a place may have left its gap in the ranking.
    gaps = len(field) - len(placed)
    previous, disqualified, renumbered = None, 0, False
    for position, entrant in enumerate(placed, 1):
        place = entrant.place or 0
        if place != previous:
            if place > position + gaps:
                above = f"{position - 1} entrant{' is' if position == 2 else 's are'}"
                yield error(
                    "rows-missing",
                    f"Rows are missing from the ranking: this is place {place}, but {above} ranked above it.",
                    entrant.where,
                    name="",
                )
                gaps = place - position
            elif place < position - disqualified and not renumbered:
                renumbered = True
                yield warning("places-renumbered", where=entrant.where, place=place, counts_as=position)
        previous = place
        disqualified += entrant.disqualified


def check_people(placings: Sequence[Placing]) -> Iterator[Finding]:
    seen: dict[str, Award] = {}
    for award in awards(sorted(placings, key=lambda placing: placing.number)):
        who, where = award.member, award.placing.entrant.where
        earlier = seen.setdefault(key := account_key(who), award)
        if earlier is not award and (who.id or who.name):
            yield _twice(award, earlier)
            if award.points:
                seen[key] = award
        if who.name and not who.id:
            yield no_id(who, where)
        if award.points:
            if who.id and "?" in who.name and "?" not in who.id:  # in an account's key, it is a question
                yield letters_lost(who, where)
            if who.country and not country_code(who.country):
                yield unknown_country(who, where)


def no_id(who: Member, where: str) -> Finding:
    return warning("no-id", where=where, name=who.name)


def unknown_country(who: Member, where: str) -> Finding:
    return warning("country-unknown", where=where, text=who.country)


def letters_lost(who: Member, where: str) -> Finding:
    """The warning for a "?" in a name or an id.

    A spreadsheet writes "?" for each letter that the chosen encoding lacks, so two players can become one.
    """
    return warning("letters-lost", where=where, text=excerpt(who.id if "?" in who.id else who.name))


def _twice(award: Award, earlier: Award) -> Finding:
    who, where, other = award.member, award.placing.entrant.where, earlier.placing.entrant.where
    also = "twice here" if award.placing is earlier.placing else f"here and at {other}"
    if who.id:
        return error("id-twice", f"The id {who.id} appears {also}. A player can enter only once.", where, name=who.id)
    if award.points and earlier.points:
        message = f"The name {who.name} appears {also}, without an id. Both earn points, so give each an id."
        return error("name-twice", message, where, name=who.name)
    return warning(
        "name-twice",
        where=where,
        wording="here" if award.placing is earlier.placing else "apart",
        who=who.name,
        row=other,
    )


def check_smallest_field(placings: Sequence[Placing], scale: Scale) -> Iterator[Finding]:
    """Warns of each field that is too small for the event's named table."""
    sizes = {placing.entrant.field: placing.field_size for placing in placings} if scale.name else {}
    for field, size in sizes.items():
        if scale.too_small(size):
            yield warning("below-table", wording=field, table=scale.name, smallest=scale.smallest_field, size=size)


def check_field_sizes(placings: Sequence[Placing]) -> Iterator[Finding]:
    listed = max(Counter(placing.entrant.field for placing in placings).values(), default=0)
    if placings and (stated := placings[0].entrant.field_size) and not listed <= stated <= limits.ENTRANTS:
        message = f"The field's size must be from {listed:,}, as many as the file lists, to {limits.ENTRANTS:,}."
        yield error("size-invalid", message)
    for placing in placings:
        if placing.field_size == 1:
            yield warning("field-too-small", where=placing.entrant.where)
