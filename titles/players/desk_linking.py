"""The desk's pages on who is who: the questions, the likely duplicates, and organisers that share a platform's ids."""

from collections.abc import Iterator
from typing import Any

from django import forms
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest

from registry.accounts.duplicates import lookalikes, questions
from registry.desk.acts import ActForm, ReasonForm
from registry.desk.cells import badge, link_to
from registry.desk.inbox import Queue
from registry.desk.pages import Page
from registry.desk.site import HomeItem
from registry.models import Organiser, Question
from registry.models.people import Power
from registry.scoring.text import clean
from registry.web.access import powers
from titles.players.linking import answer_question
from titles.players.sharing import share_ids, stop_sharing
from titles.standings import long_work
from titles.standings.previews import PreviewedAct


class SamePersonForm(ReasonForm):
    same = forms.TypedChoiceField(
        label="They are",
        choices=[("yes", "The same person: link them into one player"), ("no", "Different people")],
        coerce=lambda answer: answer == "yes",
        widget=forms.RadioSelect,
    )


class QuestionPage(Page[Question]):
    help = "secretary/players#link-two-records-of-one-person"
    section = "Players"
    order = 1
    list_title = "Likely duplicates"
    list_name = "registry_player_duplicates"
    about = (
        "Someone earned points without an id, and the same organiser has an id with that name. Or two organisers on "
        "one platform have the same id, and it is in doubt whether that is one person."
    )
    list_display = ("__str__", "state")
    list_filter = ("answer",)
    list_select_related = ("account__organiser", "other__organiser")
    ordering = ("-pk",)
    acts = [
        PreviewedAct(
            slug="answer",
            label="Answer",
            service=answer_question,
            long=lambda form: long_work.bans_reach_many(form.subject.account.player, form.subject.other.player),
            form=SamePersonForm,
            done="Your answer is recorded.",
            offered=lambda question: question.answer == Question.Answer.OPEN,
            power=Power.CORRECT,
            tone="primary",
        )
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Question]:
        return questions().order_by(*self.ordering)

    def state(self, question: Question) -> str:
        return badge("waiting" if question.answer == Question.Answer.OPEN else "done", question.get_answer_display())

    def facts(self, row: Question) -> Iterator[tuple[str, object]]:
        yield "Answer", self.state(row)
        for account in (row.account, row.other):
            known_as = f"with the id {account.player_ref}" if account.player_ref else "without an id"
            player = f"{account.name or account.player}, player {account.player_id}"
            yield f"At {account.organiser}, {known_as}", link_to(account.player, player)

    def on_home(self) -> Iterator[HomeItem]:
        found = questions().filter(answer=Question.Answer.OPEN).select_related(*self.list_select_related)
        label = "Questions of who is who"
        yield Queue(label, found, self.list_url(), 5, kind="Who is who", since="asked_at", power=Power.CORRECT)


def duplicates_context(request: HttpRequest) -> dict[str, Any]:
    """What the page of likely duplicates shows: the questions that results raised, then the lookalikes."""
    answer = request.GET.get("answer__exact", "")
    answer = answer if answer in Question.Answer.values else Question.Answer.OPEN
    found = questions().filter(answer=answer)
    players = ("account__player", "other__player")
    shown = found.select_related(*(f"{player}__standing" for player in players)).order_by("-pk")
    shown = shown.prefetch_related(*(f"{player}__accounts__organiser" for player in players))
    context: dict[str, Any] = {
        "title": "Likely duplicates",
        "answer": answer,
        "questions": Paginator(shown, 100).get_page(request.GET.get("page")),
        "may_link": Power.CORRECT in powers(request),
    }
    if answer == Question.Answer.OPEN:
        asked = {frozenset(pair) for pair in found.values_list(*players)}
        context["pairs"] = [pair for pair in lookalikes() if frozenset((pair.one.pk, pair.other.pk)) not in asked]
    return context


class ShareForm(ReasonForm):
    platform = forms.CharField(max_length=100, help_text="Its name, such as BBO. Only staff see it.")
    others = forms.ModelMultipleChoiceField(
        Organiser.objects.none(),
        label="Other organisers that use its ids",
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="Any that you have put on this platform before are included.",
    )

    def set_up(self) -> None:
        self.initial["platform"] = self.subject.platform
        others = self.fields["others"]
        others.queryset = Organiser.objects.exclude(pk=self.subject.pk).order_by("name")  # type: ignore[attr-defined]
        others.label_from_instance = lambda one: f"{one} (on {one.platform})" if one.platform else str(one)  # type: ignore[attr-defined]

    def clean_platform(self) -> str:
        if not (name := clean(self.cleaned_data["platform"])):
            raise forms.ValidationError("Please give the platform's name.")
        return name

    def clean_others(self) -> list[Organiser]:
        return list(self.cleaned_data["others"])


def _many_ids(form: ActForm) -> bool:
    return long_work.many_accounts(organiser__in=[form.subject, *form.cleaned_data.get("others", ())])


SHARING_ACTS = [
    PreviewedAct(
        slug="share-ids",
        help="secretary/platforms",
        label="Share a platform's ids",
        service=share_ids,
        long=_many_ids,
        form=ShareForm,
        about="For clubs that play on one platform. The same id at any of them becomes one player, now and in later "
        "results. Names without an id are never linked. It can be undone.",
        done="They share the platform's ids. Records linked: {result:,}.",
    ),
    PreviewedAct(
        slug="stop-sharing",
        help="secretary/platforms#stop-sharing",
        label="Stop sharing ids",
        service=stop_sharing,
        long=_many_ids,
        form=ReasonForm,
        about="Its players get back their own records, with the points won here. Links that you made yourself stay.",
        done="It no longer shares the platform's ids. Links undone: {result:,}.",
        offered=lambda organiser: bool(organiser.platform),
    ),
]
