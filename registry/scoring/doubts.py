"""Each kind of doubt as a choice: what is asked, and what each answer does to the ranking."""

import json
from collections import defaultdict
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from registry.scoring.findings import Finding, Level, question
from registry.scoring.lexicon import folded
from registry.scoring.members import account_key, label, lineup
from registry.scoring.packing import digest
from registry.scoring.ranking import Doubt, Entrant, Member, Ranking, Role, Unsure, is_entrant
from registry.scoring.scores import placed_by_score
from registry.scoring.text import excerpt, quoted
from registry.scoring.wordings import Values

# The codes of the findings whose `numbers` are the answers. Any other question of a reader's is answered yes or no.
BOARDS, FIELD_SIZE = "boards-unclear", "entrants-fewer"
INTERIM, AGAINST_SCORES, DECEASED = "interim-ranking", "places-against-scores", "deceased-earns"
TITLED_PART = "titled-as-part"  # as `INTERIM`, but only a title says so
UNPLACED, WITHDRAWN = "undoes-unplaced", "undoes-withdrawal"
MOVED_BEFORE_PARTS = "moved-before-parts"
FOR_THE_SECRETARY = (DECEASED, UNPLACED, WITHDRAWN)


Rewrite = Callable[[Ranking], Ranking]


class Option(NamedTuple):
    """One answer to a choice, and what it does to the ranking."""

    value: str  # as it is stored, and sent by the API
    label: str
    rewrite: Rewrite | None  # None if the result is then not to be posted


class Choice(NamedTuple):
    """A doubt, and the ways to settle it. It becomes a question only if their awards differ."""

    doubt: Finding
    subject: str  # with the `people`, tells it from others of its code. The same in a later version of the result
    asks: str  # one of the `ENDINGS`
    options: Sequence[Option]  # the first leaves the ranking as it was read
    entrants: Sequence[int] = ()  # the positions of those that it is about; none if it is about them all
    people: tuple[Member, ...] = ()

    @property
    def code(self) -> str:
        return str(self.doubt.code)

    @property
    def asked(self) -> Finding:
        return self.doubt.ending(self.asks, Level.QUESTION)

    @property
    def key(self) -> str:
        return key_of_question(self.code, self.subject, self.people)


def key_of_question(code: str, subject: str, people: Sequence[Member]) -> str:
    """What an answer is filed under. It is the same in a later version of the result."""
    return f"{code}-{digest(subject, *map(account_key, people))[:10]}" if subject or people else str(code)


def subject_of(values: Values) -> str:
    """The subject of a finding's question: its values, so that no rewording opens it again."""
    return json.dumps(values, ensure_ascii=False, sort_keys=True)


def values_in(code: str, subject: str, answer: str) -> Values | None:
    """The reverse of `subject_of`. None if that answer's question did not come from one finding."""
    return json.loads(subject) if subject and (code == FIELD_SIZE or answer in ("yes", "no")) else None


def as_read(ranking: Ranking) -> Ranking:
    return ranking


def _to_entrants(numbers: Sequence[int], change: Callable[[Entrant], Entrant]) -> Rewrite:
    def rewrite(ranking: Ranking) -> Ranking:
        entrants = list(ranking.entrants)
        for number in numbers:
            entrants[number] = change(entrants[number])
        return replace(ranking, entrants=tuple(entrants))

    return rewrite


def _without(doubts: tuple[Doubt, ...], settled: Doubt) -> tuple[Doubt, ...]:
    return tuple(doubt for doubt in doubts if (doubt.code, folded(doubt.text)) != (settled.code, folded(settled.text)))


def _rows(entrants: Sequence[Entrant], numbers: Sequence[int]) -> str:
    first, others = entrants[numbers[0]].where, len(numbers) - 1
    return f"{first} and {others:,} more" if others else first


_OF_A_MEMBER = {
    Role.PLAYER: ("player", "A player, who earns like any other"),
    Role.FILL_IN: ("fill-in", "A robot or a fill-in, who earns nothing"),
    Role.UNNAMED: ("guest", "A guest or nobody in particular, who earns nothing"),
    Role.ABSENT: ("absent", "Someone who did not play, and earns nothing"),
}
_MEMBER_DOUBTS = {
    Unsure.NOTE: (Role.FILL_IN, Role.ABSENT),
    Unsure.PERSON: (Role.FILL_IN, Role.UNNAMED),
    Unsure.CAPTAIN: (Role.ABSENT,),
}
_DISQUALIFIED = "Disqualified, withdrawn or not eligible: it earns nothing, but counts in the field's size"


def _of_member(entrants: Sequence[Entrant], numbers: Sequence[int], who: Member, doubt: Doubt, read: Member) -> Choice:
    """Who a member is. One choice for all rows that name them, as a closed account's stand-in can be in several."""
    key = account_key(who)

    def as_a(role: Role, disqualified: bool = False) -> Rewrite:
        def seated(other: Member) -> Member:
            same = account_key(other) == key and other.doubts != (left := _without(other.doubts, doubt))
            return other._replace(role=role, doubts=left) if same else other

        return _to_entrants(
            numbers,
            lambda e: e._replace(members=tuple(map(seated, e.members)), disqualified=e.disqualified or disqualified),
        )

    others = _MEMBER_DOUBTS[doubt.code]
    read_as = Role.FILL_IN if who.role is Role.ROBOT else who.role
    roles = [role for role in dict.fromkeys((read_as, Role.PLAYER, *others)) if role in _OF_A_MEMBER]
    options = [Option(*_OF_A_MEMBER[role], as_a(who.role if role is read_as else role)) for role in roles]
    if doubt.code is Unsure.NOTE:
        options.append(Option("disqualified", f"The entrant is {_DISQUALIFIED.lower()}", as_a(who.role, True)))
    where = _rows(entrants, numbers)
    found = question(doubt.code, where=where, wording="member", who=label(who), text=excerpt(doubt.text))
    subject = doubt.text.casefold() if doubt.code is Unsure.NOTE else ""
    return Choice(found, subject, "member", options, numbers, (read,))


def _of_entrant(entrant: Entrant, number: int, doubt: Doubt, read: Entrant) -> Choice:
    """Whether an entrant played, withdrew or only filled in."""

    def becomes(role: Role = Role.PLAYER, seat: int | None = None, disqualified: bool = False) -> Rewrite:
        def change(entrant: Entrant) -> Entrant:
            members = [
                who._replace(role=role) if seat in (None, n) and who.role in (Role.PLAYER, Role.UNNAMED) else who
                for n, who in enumerate(entrant.members)
            ]
            if role is Role.PLAYER:
                stood_in = disqualified and not is_entrant(entrant)
                members = [who._replace(role=role) if stood_in else who for who in entrant.members]
            return entrant._replace(
                members=tuple(members),
                disqualified=entrant.disqualified or disqualified,
                doubts=_without(entrant.doubts, doubt),
            )

        return _to_entrants([number], change)

    options = [
        Option("played", "It played, and earns like any other", becomes()),
        Option("disqualified", _DISQUALIFIED, becomes(disqualified=True)),
        Option("no-show", "It played no board: it is not counted", becomes(Role.NO_SHOW)),
        Option("fill-ins", "It only filled in: it is not counted", becomes(Role.FILL_IN)),
    ]
    if entrant.disqualified and read.disqualified:  # the final ranking lacks it, so it has no place to earn by
        options = options[1:] if is_entrant(entrant) else [options[3], options[1]]
    players = [(seat, who) for seat, who in enumerate(entrant.members) if who.role is Role.PLAYER and entrant.place]
    for seat, who in players if len(players) == 2 else ():
        only = f"Only {label(who)} filled in, and earns nothing"
        options.append(Option(f"fill-in-{seat + 1}", only, becomes(Role.FILL_IN, seat)))
    text = excerpt(doubt.text) if doubt.code is Unsure.NOTE else doubt.text
    found = question(doubt.code, where=entrant.where, wording="entrant", who=entrant.team or lineup(entrant), text=text)
    return Choice(found, doubt.text.casefold(), "entrant", options, [number], read.members)


def _of_places(numbers: Sequence[int], doubt: Doubt) -> Choice:
    """Which of two columns holds the places."""

    def settled(by_other: bool) -> Rewrite:
        def change(entrant: Entrant) -> Entrant:
            left = _without(entrant.doubts, doubt)
            other = next((own.place for own in entrant.doubts if own not in left), entrant.place)
            return entrant._replace(place=other if by_other else entrant.place, doubts=left)

        return _to_entrants(numbers, change)

    heading = quoted(doubt.text)
    options = [
        Option("as-read", f"The places as we read them: {heading} is something else", settled(False)),
        Option("other", f"The places in {heading}", settled(True)),
    ]
    return Choice(question(Unsure.PLACE, text=excerpt(doubt.text)), folded(doubt.text), "ranking", options)


def has_doubts(ranking: Ranking) -> bool:
    entrants = ranking.entrants
    return any(one.doubts for one in entrants) or any(who.doubts for one in entrants for who in one.members)


def marked_in(ranking: Ranking, read: Ranking, answered: Container[str] = ()) -> Iterator[Choice]:
    """A choice for each doubt that the reader marked, best place first. `read` is the ranking before any mend."""
    entrants = ranking.entrants
    if not has_doubts(ranking):
        return
    columns: dict[Doubt, list[int]] = defaultdict(list)
    people: dict[tuple[str, str, str], tuple[list[int], Member, Doubt, Member]] = {}
    choices = []
    for number in sorted(range(len(entrants)), key=lambda n: entrants[n].place or len(entrants)):
        entrant = entrants[number]
        for doubt in entrant.doubts:
            if doubt.code is Unsure.PLACE:
                columns[doubt._replace(place=None)].append(number)
                continue
            choice = _of_entrant(entrant, number, doubt, read.entrants[number])
            # A disqualification settles a note, but undoes no answer to it.
            stands = choice.key in answered and not read.entrants[number].disqualified
            if stands or not (entrant.disqualified and doubt.code is Unsure.NOTE):
                choices.append(choice)
        for who, was in zip(entrant.members, read.entrants[number].members, strict=False):  # one may have been added
            for doubt in who.doubts:
                rows = people.setdefault((account_key(who), doubt.code, folded(doubt.text)), ([], who, doubt, was))[0]
                rows += [number] if number not in rows[-1:] else []
    choices += [_of_member(entrants, *found) for found in people.values()]
    yield from (_of_places(numbers, doubt) for doubt, numbers in columns.items())
    yield from sorted(choices, key=lambda choice: entrants[choice.entrants[0]].place or len(entrants))


def of_deceased(entrant: Entrant, number: int, who: Member) -> Choice:
    """The choice of who played under the id of a player who had died."""

    def as_guest(entrant: Entrant) -> Entrant:
        members = (one._replace(role=Role.UNNAMED) if one[:2] == who[:2] else one for one in entrant.members)
        return entrant._replace(members=tuple(members))

    options = [
        Option("player", "They did play, and earn like any other", as_read),
        Option("guest", "Someone else played under their id, and earns nothing", _to_entrants([number], as_guest)),
    ]
    found = question(DECEASED, where=entrant.where, who=label(who))
    return Choice(found, "", "who", options, [number], (who,))


def against_scores(found: Finding) -> Choice:
    """The choice of whether the places or the scores give the ranking."""

    def by_score(ranking: Ranking) -> Ranking:
        return replace(ranking, entrants=tuple(placed_by_score(ranking.entrants)))

    options = [
        Option("places", "The places: they allow for something else, such as a handicap or a tie-break", as_read),
        Option("scores", "The scores, highest first, with equal scores tied", by_score),
    ]
    return Choice(found, "", "ranking", options)


def of_boards(ranking: Ranking, found: Sequence[Finding]) -> Choice:
    """How many boards were played. One choice for all that the file and the notification say."""

    def playing(boards: int) -> Option:
        return Option(str(boards), f"{boards} boards", lambda ranking: replace(ranking, boards=boards))

    numbers = list(dict.fromkeys(filter(None, (ranking.boards, *(n for one in found for n in one.numbers)))))
    doubt = Finding(BOARDS, Level.QUESTION, {"parts": [one.values for one in found]})
    return Choice(doubt, str(sorted(numbers)), "boards", list(map(playing, numbers)))


def of_field_size(found: Finding) -> Choice:
    """Whether the file lists the whole field."""

    def sized(size: int) -> Option:
        def rewrite(ranking: Ranking) -> Ranking:
            return replace(ranking, entrants=tuple(entrant._replace(field_size=size) for entrant in ranking.entrants))

        return Option(str(size), f"The field had {size:,} entrants, and the file lists only some", rewrite)

    options = [Option("listed", "The file lists the whole field", as_read), *map(sized, found.numbers)]
    return Choice(found, subject_of(found.values), "size", options)


_YES_OR_NO = {
    INTERIM: ("final", "Yes, it is final", "No, it is only part of the event"),
    "same-ranking": (
        "separate",
        "Yes, it was played separately, and ended in the same order",
        "No, it repeats that result",
    ),
    "other-event": ("event", "Yes, it is", "No, it is another event's"),
    UNPLACED: ("unchanged", "Yes, it is right as it is", "No, it needs that change"),
    MOVED_BEFORE_PARTS: ("whole", "Yes, it is", "No, the mend must be taken back, and that part's file corrected"),
    WITHDRAWN: ("again", "Yes, post this version", "No, it stays out"),
}
_YES_OR_NO[TITLED_PART] = _YES_OR_NO[INTERIM]
_AS_READ = ("as-read", "Yes, these awards are right", "No, the file must be mended and sent again")
_AS_COMBINED = (*_AS_READ[:2], "No, the parts must be combined in another way")


def yes_or_no(found: Finding) -> Choice:
    """The choice about a doubt whose other reading we cannot score: after a no, the result is not to be posted."""
    asks, yes, no = _YES_OR_NO.get(found.code, _AS_COMBINED if found.code.startswith("parts-") else _AS_READ)
    options = [Option("yes", yes, as_read), Option("no", no, None)]
    subject = "" if found.code == "same-ranking" else subject_of(found.values)  # it names whichever twin it found first
    return Choice(found, subject, asks, options)
