"""The first steps that move earlier records in. Year starts and organisers give their own."""

from collections.abc import Iterator

from django.urls import reverse

from registry.desk.first_steps import FirstStep, then_home
from registry.models import Action, Organiser, Submission
from titles.loading.desk_balances import COMPARED
from titles.loading.identities import TAKEN_OVER


def _latest(*verbs: str) -> str | None:
    """Which of these was logged last."""
    return Action.objects.filter(verb__in=verbs).order_by("-pk").values_list("verb", flat=True).first()


def moving_in() -> Iterator[FirstStep]:
    yield FirstStep(
        "Take over the opening balances",
        then_home(reverse("admin:registry_player_take-over")),
        Organiser.objects.exclude(cut_off=None).exists(),
        3,
        "A spreadsheet of everyone's points and titles on the day from which you have the results.",
    )
    yield FirstStep(
        "Load the past results",
        reverse("admin:registry_load_start"),
        Submission.objects.filter(loaded=True, status=Submission.Status.POSTED).exists(),
        4,
        "The files of the events since that day.",
    )
    yield FirstStep(
        "Compare with the old system's balances",
        reverse("admin:registry_player_compare"),
        _latest(COMPARED, TAKEN_OVER) == COMPARED,
        5,
        "It lists who differs, and changes nothing.",
    )
