"""Answering the questions about a result."""

from collections.abc import Iterable, Mapping

from registry.core import clock
from registry.core.changes import Actor, change, log
from registry.core.refusal import Refusal
from registry.events.services import described
from registry.intake.checklist import reassess
from registry.intake.decisions import of_answer, store_decisions
from registry.intake.waiting import show_waiting
from registry.models import Submission
from registry.models.decisions import answer_key, applying_to
from registry.scoring.questions import Answer, Question
from registry.scoring.text import quoted
from titles.results.submitting import check_waiting, submitted


def picked(questions: Iterable[Question], answers: Mapping[str, str]) -> list[tuple[Question, Answer]]:
    """Refuses anything that is not an answer to one of these."""
    by_key, found = {asked.key: asked for asked in questions}, []
    for key, value in answers.items():
        if key not in by_key:
            message = f"This result does not ask {quoted(key)}, or no longer does. Please look at it again."
            raise Refusal(message, code="question-unknown")
        if not (answer := next((one for one in by_key[key].answers if one.value == value), None)):
            raise Refusal(f"{quoted(value)} is none of the answers to {quoted(key)}.", code="answer-unknown")
        found.append((by_key[key], answer))
    return found


def keep_answers(
    actor: Actor, version: Submission, answers: Iterable[tuple[Question, Answer]], by_secretary: bool
) -> None:
    """Each takes the place of any earlier answer. Only inside a change."""
    event, new = version.event, {asked.key: of_answer(asked, answer.value) for asked, answer in answers}
    earlier = applying_to(version.source_id, event.decisions.in_force().filter(verb="answer").with_people())
    if event.submissions.posted().exclude(source=version.source_id).exists():  # which still rests on its own answers
        earlier = [one for one in earlier if one.made_on_id == version.source_id]
    event.decisions.filter(pk__in=[one.pk for one in earlier if answer_key(one) in new]).update(lifted_at=clock.now())
    store_decisions(
        actor, event.organiser, [(event.pk, version.source_id, one) for one in new.values()], by_secretary=by_secretary
    )


def _answer(actor: Actor, submission: Submission, answers: Mapping[str, str], by_secretary: bool) -> None:
    check_waiting(submission)
    assessment = reassess(submission)
    new = [(asked, answer) for asked, answer in picked(assessment.questions, answers) if asked.chosen is not answer]
    if not by_secretary and any(asked.key in assessment.ruled for asked, _ in new):
        raise Refusal("That question is the secretary's to answer.", code="secretary-answers")
    keep_answers(actor, submission, new, by_secretary)
    for asked, answer in new:
        what = f"Answered a question about version {submission.version} of {described(submission.event)}"
        log(actor, "result.answered", submission, what, f"{asked.message} {answer.label}.")


@change
def answer_at_the_desk(actor: Actor, submission: Submission, *, answers: Mapping[str, str]) -> None:
    """It can overrule the organiser. The result still has to be approved."""
    _answer(actor, submission, answers, by_secretary=True)


@change
def answer_as_organiser(actor: Actor, submission: Submission, *, answers: Mapping[str, str]) -> None:
    _answer(actor, submission, answers, by_secretary=False)
    if not (assessment := reassess(submission)).errors:
        show_waiting(submission, assessment)
        submitted.send(Submission, submission=submission)
    submission.refresh_from_db()
