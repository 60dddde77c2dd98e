"""One page for all who may be one person: the questions that results raised, and those who only look alike."""

from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest

from registry.accounts import duplicates
from registry.models import Question
from registry.models.people import Power
from registry.web.access import powers


def duplicates_context(request: HttpRequest) -> dict[str, Any]:
    answer = request.GET.get("answer__exact", "")
    answer = answer if answer in Question.Answer.values else Question.Answer.OPEN
    questions = duplicates.questions().filter(answer=answer)
    players = ("account__player", "other__player")
    shown = questions.select_related(*(f"{player}__standing" for player in players)).order_by("-pk")
    shown = shown.prefetch_related(*(f"{player}__accounts__organiser" for player in players))
    context: dict[str, Any] = {
        "title": "Likely duplicates",
        "answer": answer,
        "questions": Paginator(shown, 100).get_page(request.GET.get("page")),
        "may_link": Power.MEND in powers(request),
    }
    if answer == Question.Answer.OPEN:
        asked = {frozenset(pair) for pair in questions.values_list(*players)}
        context["pairs"] = [
            pair for pair in duplicates.lookalikes() if frozenset((pair.one.pk, pair.other.pk)) not in asked
        ]
    return context
