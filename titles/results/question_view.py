"""A result's questions as the organiser and the secretary see them: each answer with its awards."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

from django import forms

from registry.scoring.members import account_key
from registry.scoring.questions import Answer, Question
from registry.scoring.ranking import Award

_LINES_SHOWN = 25


class AwardLine(NamedTuple):
    players: str
    points: int
    differs: bool  # under another answer


class AnswerShown(NamedTuple):
    choice: str  # as `AnswerField` takes it
    label: str
    chosen: bool
    lines: list[AwardLine] | None  # None if nothing is posted
    more: int = 0


def choice_of(asked: Question, answer: Answer) -> str:
    return f"{asked.key} {answer.value}"


class AnswerField(forms.ChoiceField):
    """One answer to one of the `questions`. It cleans to the mapping that the services take."""

    widget = forms.RadioSelect

    def offer(self, questions: Iterable[Question]) -> None:
        def worded(asked: Question, answer: Answer) -> str:
            return f"{answer.label} (the answer now)" if answer is asked.chosen else answer.label

        self.choices = [(one.message, [(choice_of(one, a), worded(one, a)) for a in one.answers]) for one in questions]

    def clean(self, value: Any) -> dict[str, str]:
        return answers_in(super().clean(value))


def answers_in(choice: str) -> dict[str, str]:
    key, _, value = choice[:100].partition(" ")
    return {key: value}


def _points(paid: Sequence[Award] | None) -> dict[str, int]:
    return {account_key(award.member): award.points for award in paid or ()}


def _shown(asked: Question, answer: Answer) -> AnswerShown:
    """Everyone whom any answer pays is listed, so that those who would lose their points are seen too."""
    choice = (choice_of(asked, answer), answer.label, answer is asked.chosen)
    if answer.awards is None:
        return AnswerShown(*choice, None)
    each, own = [_points(one.awards) for one in asked.answers if one.awards is not None], _points(answer.awards)
    lines: dict[tuple[int, int, bool], dict[str, str]] = {}
    for who, placing, _ in (*answer.awards, *(award for one in asked.answers for award in one.awards or ())):
        key = account_key(who)
        differs = len({points.get(key, 0) for points in each}) > 1
        lines.setdefault((placing.number, own.get(key, 0), differs), {})[key] = who.name or who.id
    listed = [AwardLine(", ".join(names.values()), *line[1:]) for line, names in lines.items()]
    return AnswerShown(*choice, listed[:_LINES_SHOWN], max(0, len(listed) - _LINES_SHOWN))


def questions_context(questions: Sequence[Question], url: str = "", ruled: Collection[str] = ()) -> dict[str, Any]:
    """For `parts/questions.html`. The answers go to `url`, but for those questions whose keys are `ruled`."""
    shown = [
        {"asked": asked, "answers": [_shown(asked, one) for one in asked.answers], "ruled": asked.key in ruled}
        for asked in questions
    ]
    return {"doubts": shown, "answer_url": url, "in_doubt": any(asked.chosen is None for asked in questions)}
