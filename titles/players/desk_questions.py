from collections.abc import Iterator

from django import forms
from django.db.models import QuerySet
from django.http import HttpRequest

from registry.accounts.duplicates import questions
from registry.desk.acts import ReasonForm
from registry.desk.cells import badge, link_to
from registry.desk.pages import Page
from registry.desk.site import HomeItem, Queue
from registry.models import Question
from registry.models.people import Power
from titles.players.linking import answer_question
from titles.standings.previewed import PreviewedAct


class AnswerForm(ReasonForm):
    same = forms.TypedChoiceField(
        label="They are",
        choices=[("yes", "The same person: link them into one player"), ("no", "Different people")],
        coerce=lambda answer: answer == "yes",
        widget=forms.RadioSelect,
    )


class QuestionPage(Page[Question]):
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
            form=AnswerForm,
            done="Your answer is recorded.",
            offered=lambda question: question.answer == Question.Answer.OPEN,
            power=Power.MEND,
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
        count = questions().filter(answer=Question.Answer.OPEN).count()
        yield Queue("Questions of who is who", count, self.list_url(), 5)
