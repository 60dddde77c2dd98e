"""Makes one ranking of an event's parts, as its plan says."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from decimal import localcontext
from itertools import chain, combinations, takewhile

from registry.scoring import doubts, limits
from registry.scoring.checks import check_facts, check_places
from registry.scoring.festival import best_results
from registry.scoring.findings import Finding, Level, Unreadable, error, errors, question, said_once, warning
from registry.scoring.following import (
    PLAYED,
    Followed,
    Listing,
    each_player_once,
    follow,
    is_doubted,
    listings_of,
    members_of,
    sessions_of,
)
from registry.scoring.lexicon import Words
from registry.scoring.members import account_key, label
from registry.scoring.names import name_key
from registry.scoring.part_scores import EXACT
from registry.scoring.plan import Combined, Method, Part, Plan, Questions, in_part, question_key
from registry.scoring.ranking import Entrant, Kind, Member, Ranking, Step, Unsure, is_entrant
from registry.scoring.scale import Rules, tied_groups
from registry.scoring.sessions import Sessions, keeps_fields
from registry.scoring.stages import Stages

_OF_THE_DATE = ("date-ambiguous", "date-offered", "date-month-first")
_ONE_OF = re.compile(r"(\d+) (?:of|de|von|van|av|af|sur|di) (\d+)", re.I)
_STAGE_WORDS = Words("stages")


def combine(parts: Sequence[Part], plan: Plan) -> Combined:
    """The whole event's ranking, with all that there is to say or to ask about making it."""
    by_key, ask = {part.key: part for part in parts}, Questions(plan.answers)
    if not parts or sorted(by_key) != sorted(plan.order):
        return Combined(None, (error("parts-plan", "The plan must have each of the event's parts once."),))
    parts = [by_key[key] for key in plan.order]
    if faults := list(_faults(parts, plan)):
        return Combined(None, tuple(said_once(faults)))
    try:
        with localcontext(EXACT):
            ranking = _combined(parts, plan, ask)
    except Unreadable as fault:
        return Combined(None, (fault.finding,), tuple(ask.asked))
    found = [*_carried(parts, len(ranking.entrants)), *ask.report.findings]
    asked = [one for one in found if one.level is Level.QUESTION][: limits.FINDINGS]
    return Combined(ranking, (*asked, *said_once(f for f in found if f.level is not Level.QUESTION)), tuple(ask.asked))


def _located(found: Finding, number: int) -> Finding:
    return replace(found, where=in_part(number, found.where), also=())


def _faults(parts: Sequence[Part], plan: Plan) -> Iterator[Finding]:
    """What keeps the parts from being combined at all."""
    for number, (_, _, ranking, findings) in enumerate(parts, 1):
        unread = [found for found in errors(findings) if found.code not in _OF_THE_DATE]
        checks = chain(check_facts(ranking, Rules()), check_places(ranking.entrants), _nobody_named(ranking))
        for found in unread or errors(list(checks)):
            yield _located(found, number)
    kinds = {part.ranking.kind: number for number, part in enumerate(parts, 1) if part.ranking.kind}
    if len(kinds) > 1 and plan.method is not Method.BEST:
        listed = " and ".join(f"part {number} is {kind}" for kind, number in kinds.items())
        yield error("parts-kinds", f"Only a festival can have parts of different kinds, but {listed}.")
    if plan.method is Method.BEST and plan.best < 1:
        yield error("parts-plan", "Say how many of a player's results count.")


def _nobody_named(ranking: Ranking) -> Iterator[Finding]:
    """An error for each placed entrant that we could not follow, since it has neither players nor a team's name."""
    for one in ranking.entrants:
        if one.members and (one.members[0].id or one.members[0].name):  # as nearly all have
            continue
        named = any(who.id or who.name for who in one.members) or (one.team and ranking.kind is Kind.TEAMS)
        if one.place and not named:
            message = "This entrant has no players. Put them in the part's file, and replace the part."
            yield error("members-count", message, one.where, name="")


def _combined(parts: Sequence[Part], plan: Plan, ask: Questions) -> Ranking:
    parts = _with_ids([_settled(n, part, plan.method, ask) for n, part in enumerate(parts, 1)], ask)
    listed = [listings_of(number, part) for number, part in enumerate(parts, 1)]
    for number, listings in enumerate(listed, 1):
        _check_people(number, listings, plan.method)
    _check_repeats(listed, ask)
    if plan.method is Method.BEST:
        entrants, boards = best_results(plan.best, parts, listed, ask)
    else:
        entrants, boards = _followed_through(parts, listed, plan, ask)
    if len(entrants) > limits.ENTRANTS:
        raise Unreadable("too-many-entrants", f"An event can have at most {limits.ENTRANTS:,} entrants.")
    entrants += _not_counted(parts, listed, entrants)
    size = max(part.ranking.field_size or 0 for part in parts)
    if plan.method is not Method.BEST and size > max(
        Counter(e.field for e in entrants if is_entrant(e)).values(), default=0
    ):
        entrants = [entrant._replace(field_size=size) for entrant in entrants]
    last = parts[-1].ranking
    return Ranking(
        tuple(entrants),
        _event_name([part.ranking.event for part in parts]),
        last.event_id if all(part.ranking.event_id == last.event_id for part in parts) else "",
        last.end_date and max(filter(None, (part.ranking.end_date for part in parts))),
        kind=Kind.INDIVIDUAL if plan.method is Method.BEST else last.kind,
        boards=boards,
        possible_dates=last.possible_dates,
        places_checked=True,
    )


def _settled(number: int, part: Part, method: Method, ask: Questions) -> Part:
    """The part with those of its reader's doubts answered that would mean something else in the whole."""
    ranking, choices, marks = part.ranking, {}, Counter[int]()
    if boards := [found for found in part.findings if _is_about_boards(found)]:
        choices[question_key("boards", part)] = doubts.of_boards(ranking, boards)
    for choice in doubts.marked_in(ranking, ranking):
        if choice.code == Unsure.PLACE and method is Method.STAGES:
            choices[question_key("column", part)] = choice
        elif choice.asks == "entrant" and method is Method.BEST:
            choices[question_key(f"entrant{marks[choice.entrants[0]]}", part, choice.entrants[0])] = choice
            marks[choice.entrants[0]] += 1
    for key, choice in choices.items():
        doubt = question(
            "parts-doubt",
            where=in_part(number, choice.doubt.where),
            text=choice.doubt.message,
            taken=choice.options[0].label,
        )
        answer = ask.ask(key, doubt, choice.asks, {option.value: option.label for option in choice.options})
        rewrite = next(option.rewrite for option in choice.options if option.value == answer)
        ranking = rewrite(ranking) if rewrite else ranking
    return part._replace(ranking=ranking)


def _is_about_boards(found: Finding) -> bool:
    return found.code == doubts.BOARDS and found.level is Level.QUESTION


def _with_ids(parts: list[Part], ask: Questions) -> list[Part]:
    """Gives a player who has no id in one part the id that their name has in another, unless that is answered no."""
    lacking = [any(not who.id and who.role in PLAYED for who in _members(part)) for part in parts]
    if not any(lacking):
        return parts
    known: dict[str, dict[str, Member]] = defaultdict(dict)
    for who in dict.fromkeys(who for part in parts for who in _members(part) if who.id and who.role in PLAYED):
        known[name_key(who.name)].setdefault(account_key(who), who)
    for number, part in enumerate(parts, 1):
        present = set(map(account_key, _members(part))) if lacking[number - 1] and known else set()
        nameless = Counter(who for who in _members(part) if not who.id and who.role in PLAYED) if present else Counter()
        ids = {
            who: next(iter(found.values()))
            for who, count in nameless.items()
            if count == 1 and len(found := known.get(name_key(who.name) or "?", {})) == 1 and present.isdisjoint(found)
        }
        if not ids:
            continue
        doubt = question("parts-no-ids", where=in_part(number), people=list(map(label, ids.values()))[:6])
        options = {"same": "Yes, they are the same players", "others": "No, they are other people"}
        if ask.ask(question_key("ids", part), doubt, "same-players", options) == "same":
            entrants = tuple(
                e._replace(members=tuple(who._replace(id=ids[who].id) if who in ids else who for who in e.members))
                for e in part.ranking.entrants
            )
            parts[number - 1] = part._replace(ranking=replace(part.ranking, entrants=entrants))
    return parts


def _members(part: Part) -> list[Member]:
    return [who for entrant in part.ranking.entrants for who in entrant.members]


def _check_people(number: int, listings: Sequence[Listing], method: Method) -> None:
    """Refuses a part in which nobody played, or in which we could not tell two entrants apart."""
    if not any(is_entrant(one.entrant) for one in listings):
        raise Unreadable("no-entrants", "The ranking has no players in it.", in_part(number))
    keys = [key for one in listings for key in one.players]
    if len(set(keys)) == len(keys):
        return
    seen: dict[object, Listing] = {}
    for one in listings:
        for who in one.entrant.members:
            # Two of one name, without ids, can be followed by their partners.
            sign = account_key(who) if who.id or method is Method.BEST else (account_key(who), one.players)
            if who.role in PLAYED and (first := seen.setdefault(sign, one)) is not one:
                advice = "A player can enter only once." if who.id else "Give each an id, so that we can follow them."
                message = f"{label(who)} appears here and at {first.entrant.where}. {advice}"
                raise Unreadable("id-twice" if who.id else "name-twice", message, one.where)


def _check_repeats(listed: Sequence[Sequence[Listing]], ask: Questions) -> None:
    """Asks about a part that is mostly an earlier one again, as a corrected file is."""
    lines = [{(one.players or one.name, one.entrant.score or one.rank) for one in listings} for listings in listed]
    repeated = set()
    for (first, one), (second, other) in combinations(enumerate(lines, 1), 2):
        scored = len(one) > 3 and listed[first - 1][0].entrant.score
        if second not in repeated and (len(one & other) * 2 > max(len(one), len(other)) if scored else one == other):
            repeated.add(second)
            ask.report.add(question("parts-repeated", part=second, other=first))


def _followed_through(
    parts: Sequence[Part], listed: Sequence[Sequence[Listing]], plan: Plan, ask: Questions
) -> tuple[list[Entrant], int]:
    """The entrants of sessions or stages, best first, and the event's boards."""
    numbers = {key: number for number, key in enumerate(plan.order, 1)}
    stages = [[numbers[key] for key in stage] for stage in plan.stages if stage]
    followed = follow(parts, listed, stages, plan, ask)
    marks = {one: tuple(doubt for at in one.listings.values() for doubt in at.entrant.doubts) for one in followed}
    for one in followed:  # it was not in a part in which it played no board
        one.listings = {n: at for n, at in one.listings.items() if is_entrant(at.entrant)} or one.listings
    order: Mapping[Followed, object]
    if plan.method is Method.STAGES:
        played = Stages(stages, followed, parts, listed, ask)
        order, scores, totals = played.order, played.scores, played.totals
        boards = max(sum(played.boards[n] for n in one.listings) for one in followed)
    else:
        sessions = [session for stage in stages for session in sessions_of(stage, followed)]
        added = Sessions(sessions, followed, parts, listed, ask)
        order = {one: finish.rank for one, finish in added.finishes.items() if finish.rank}
        scores, totals = {one: finish.score for one, finish in added.finishes.items()}, added.totals
        boards = sum(max(added.boards[n] for n in session) for session in sessions)
    apart = keeps_fields(followed, list(numbers.values()))
    if not apart and any(listings[0].entrant.field for listings in listed):
        ask.report.add(warning("parts-one-field"))

    def entrant(one: Followed, place: int | None) -> Entrant:
        listings = one.listings.values()
        held = {n for number in one.listings for n in totals.get(number, ())} if totals else ()
        return Entrant(
            place,
            members_of(one),
            next((at for at in listings if is_doubted(at.entrant)), one.first).where,
            one.first.entrant.field if apart else "",
            next((at.entrant.team for at in listings if at.entrant.team), ""),
            scores[one] if place else "",
            disqualified=place is None,
            doubts=tuple(dict.fromkeys(doubt for doubt in marks[one] if doubt.code is not Unsure.PLACE)),
            way=tuple([Step(at.number, at.rank, at.entrant.score, at.number not in held) for at in listings]),
        )

    fields = defaultdict(list)
    for one in order:
        fields[one.first.entrant.field if apart else ""].append(one)
    entrants = [
        entrant(one, place)
        for _, field in sorted(fields.items(), reverse=True)
        for place, tied in tied_groups(field, order.__getitem__)
        for one in tied
    ]
    entrants += [entrant(one, None) for one in followed if one not in order]
    return list(each_player_once(entrants, ask)), boards


def _not_counted(parts: Sequence[Part], listed: Sequence[Sequence[Listing]], entrants: list[Entrant]) -> list[Entrant]:
    """Robots and others who are no entrants, once each, so that the result can say who was left out."""
    others: dict[tuple[Member, ...], Entrant] = {}
    for number, (part, listings) in enumerate(zip(parts, listed, strict=True), 1):
        positions = {one.position for one in listings} if len(listings) < len(part.ranking.entrants) else None
        for position, one in enumerate(part.ranking.entrants if positions else ()):
            if positions and position not in positions and one.members:
                others.setdefault(one.members, Entrant(None, one.members, in_part(number, one.where), team=one.team))
    counted = {account_key(who) for one in entrants for who in one.members if who.role in PLAYED} if others else set()
    return [one for one in others.values() if counted.isdisjoint(map(account_key, one.members))]


def _carried(parts: Sequence[Part], entrants: int) -> Iterator[Finding]:
    """The readers' findings that still matter for the whole."""
    for number, part in enumerate(parts, 1):
        last = number == len(parts)
        for found in part.findings:
            if found.code in (doubts.INTERIM, doubts.TITLED_PART):
                matters = last and _says_more_follow(found)
            elif found.code == doubts.FIELD_SIZE and found.numbers:
                matters = max(found.numbers) > entrants
            else:
                matters = not _is_about_boards(found) and (last or found.code not in _OF_THE_DATE)
            if matters:
                yield _located(found, number)


def _says_more_follow(found: Finding) -> bool:
    counts = _ONE_OF.findall(found.values.get("text", ""))
    return found.values.get("wording") == "after" or any(int(number) < int(of) for number, of in counts)


def _event_name(names: Sequence[str]) -> str:
    """The words with which all the parts' names begin, or else the last part's name."""
    named = [name.split() for name in names if name]
    columns = takewhile(lambda column: len({word.casefold() for word in column}) == 1, zip(*named, strict=False))
    common = [column[0] for column in columns]
    if any(len(name) > len(common) for name in named):
        while common and (_STAGE_WORDS(common[-1]) == "part" or not any(map(str.isalnum, common[-1]))):
            common.pop()
    return " ".join(common).rstrip(",:;") or " ".join(named[-1] if named else ())
