"""The one rule for doubt: score every reading, and ask only if the awards differ."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from enum import Enum, auto
from typing import NamedTuple

from registry.scoring import doubts
from registry.scoring.doubts import Choice, Option
from registry.scoring.findings import Finding, Level, error
from registry.scoring.members import account_key
from registry.scoring.mends import ChangeNote, Edit
from registry.scoring.moves import moved
from registry.scoring.ranking import Award, Member, Placing, Ranking, Unsure, paid_awards
from registry.scoring.scores import as_if_all_paid, places_against_scores

# Each answer scores the whole field again. Any further questions come up once these are answered.
AT_ONCE = 20
ANSWERED_NO = "answered-no"
# Every mixture of answers about entrants lies between those that give each of them the same one of these.
_EXTREMES = ({"player"}, {"fill-in", "no-show"}, {"guest"}, {"absent"}, {"disqualified"})


class Ask(Enum):
    """Which doubts become questions."""

    WHAT_MATTERS = auto()
    OF_ENTRANTS = auto()  # not about the scores, where a result is already posted against them
    EVERYTHING = auto()  # also the doubts on which no award depends


class Answer(NamedTuple):
    """One answer to a question, with the awards that it would give."""

    value: str
    label: str
    awards: list[Award] | None  # the paid ones, with the other questions as they stand; None if nothing is posted


class ResultQuestion(NamedTuple):
    """A choice as a person is asked it, with the answer that they have given, if any."""

    key: str
    asked: Finding
    answers: list[Answer]  # the likelier first
    chosen: Answer | None
    subject: str  # as in its `Choice`
    people: tuple[Member, ...]

    @property
    def code(self) -> str:
        return str(self.asked.code)

    @property
    def message(self) -> str:
        return self.asked.message

    @property
    def where(self) -> str:
        return self.asked.where

    @property
    def findings(self) -> list[Finding]:
        """What it means for posting the result."""
        if self.chosen is None:
            return [self.asked]
        if self.chosen.awards is None:
            message = f"{self.message} The answer is “{self.chosen.label}”, so this cannot be posted."
            return [error(ANSWERED_NO, message, self.where)]
        return []


CONFIRMED, ANSWERED = "confirmed", "answered"


def on_record(questions: Iterable[ResultQuestion]) -> list[ChangeNote]:
    """The answers, as a version keeps them among its changes. One that says who someone is changes nothing by hand."""
    return [
        ChangeNote(
            CONFIRMED if chosen is answers[0] or asked.code == Unsure.PERSON else ANSWERED,
            asked.where,
            asked.message,
            chosen.label,
        )
        for _, asked, answers, chosen, _, _ in questions
        if chosen
    ]


def _who_gets_what(paid: list[Award] | None) -> list[tuple[str, int]]:
    return sorted((account_key(award.member), award.points) for award in paid or ())


def _differ(answers: Sequence[Answer]) -> bool:
    return any(_who_gets_what(answer.awards) != _who_gets_what(answers[0].awards) for answer in answers[1:])


def _chosen(choice: Choice, answers: Mapping[str, str]) -> Option | None:
    value = answers.get(choice.key) if answers else None
    return next((option for option in choice.options if option.value == value), None)


def _asked(choice: Choice, given: Mapping[str, str], paid_if: Callable[[Option], list[Award]]) -> ResultQuestion:
    answers = [Answer(*option[:2], paid_if(option) if option.rewrite else None) for option in choice.options]
    chosen = next((answer for answer in answers if answer.value == given.get(choice.key)), None)
    return ResultQuestion(choice.key, choice.asked, answers, chosen, choice.subject, choice.people)


def confirmed(
    found: Iterable[Finding], paid: list[Award], answers: Mapping[str, str]
) -> tuple[list[ResultQuestion], list[Finding]]:
    """The questions among `found`, each to be answered yes or no, and the other findings."""
    questions, others = [], []
    for finding in found:
        if finding.level is not Level.QUESTION:
            others.append(finding)
        elif paid:
            questions.append(_asked(doubts.yes_or_no(finding), answers, lambda option: paid))
        else:
            others.append(replace(finding, level=Level.WARNING))
    return questions, others


class Asking:
    """A ranking with its answers applied, the questions about it, and the findings that are no questions.

    The `moves` are made after the answers. So the questions are about the file's own places, and each is asked only
    if its answers still give different awards once the moves are made.
    """

    def __init__(
        self,
        ranking: Ranking,
        found: Iterable[Finding],
        choices: Iterable[Choice],
        answers: Mapping[str, str],
        place: Callable[[Ranking], list[Placing]],
        ask: Ask,
        moves: Sequence[Edit] = (),
    ) -> None:
        self._moves = moves
        self._as_read, self._answers, self._place, self._ask = ranking, answers, place, ask
        found = list(found)
        numbers = [one for one in found if one.level is Level.QUESTION and one.numbers]
        boards = [one for one in numbers if one.code == doubts.BOARDS]
        self._choices = [
            *([doubts.of_boards(ranking, boards)] if boards else ()),
            *(doubts.of_field_size(one) for one in numbers if one.code == doubts.FIELD_SIZE),
            *choices,
        ]
        self._given = {n: option for n, choice in enumerate(self._choices) if (option := _chosen(choice, answers))}
        self._settle()
        anywhere = ask is Ask.EVERYTHING or doubts.AGAINST_SCORES in answers
        placings = place(self.unmoved) if moves else self.placings
        compared = as_if_all_paid(placings) if anywhere or moves else placings
        if not ranking.places_checked and (clash := places_against_scores(compared)):
            self._choices.append(choice := doubts.against_scores(clash))
            if option := _chosen(choice, answers):
                self._given[len(self._choices) - 1] = option
                self._settle()
        self._paid = paid_awards(self.placings)
        self.questions, self.findings = confirmed((one for one in found if one not in numbers), self._paid, answers)
        self.questions += self._questions()

    def _settle(self) -> None:
        self.unmoved = self._with({})
        self.ranking = moved(self.unmoved, self._moves)
        self.placings = self._place(self.ranking)

    def _with(self, others: Mapping[int, Option]) -> Ranking:
        """The ranking with the answers given, and these `others` too, which are by their choices' positions."""
        ranking = self._as_read
        for _, option in sorted({**self._given, **others}.items()):
            ranking = option.rewrite(ranking) if option.rewrite else ranking
        return ranking

    def _paid_with(self, others: Mapping[int, Option]) -> list[Award]:
        return paid_awards(self._place(moved(self._with(others), self._moves)))

    def _question(self, n: int) -> ResultQuestion:
        return _asked(self._choices[n], self._answers, lambda option: self._paid_with({n: option}))

    def _questions(self) -> Iterator[ResultQuestion]:
        """The choices that are answered, and those on which an award depends. Some others become warnings."""
        paid = {award.placing.number for award in self._paid}
        last_paid = max((award.placing.entrant.place or 0 for award in self._paid), default=0)
        of_entrants, low_notes = [], []
        for n, choice in enumerate(self._choices):
            places = [self.ranking.entrants[number].place or last_paid for number in choice.entrants]
            if n in self._given:
                yield self._question(n)
            elif self._ask is Ask.EVERYTHING:
                yield from [self._question(n)] if n < AT_ONCE else []
            elif self._ask is Ask.OF_ENTRANTS and choice.code == doubts.AGAINST_SCORES:
                continue
            elif choice.code == Unsure.NOTE and min(places) >= last_paid and paid.isdisjoint(choice.entrants):
                low_notes.append(n)
            elif choice.entrants:
                of_entrants.append(n)
            elif _differ((asked := self._question(n)).answers):
                yield asked
            elif choice.code in (doubts.BOARDS, doubts.FIELD_SIZE):
                self.findings.append(choice.doubt.ending("no-matter", Level.WARNING))
        if self._matter(low_notes):
            self.findings += [self._choices[n].doubt.ending("unpaid", Level.WARNING) for n in low_notes]
        if self._matter(of_entrants):
            first = [self._question(n) for n in of_entrants[:AT_ONCE]]
            # Two doubtful entrants can change how many places are paid, though neither does alone.
            yield from [asked for asked in first if _differ(asked.answers)] or first

    def _matter(self, choices: list[int]) -> bool:
        """Whether any mixture of answers to these changes an award."""
        for values in _EXTREMES if choices else ():
            alike = {n: option for n in choices for option in self._choices[n].options if option.value in values}
            if alike and _who_gets_what(self._paid_with(alike)) != _who_gets_what(self._paid):
                return True
        return False
