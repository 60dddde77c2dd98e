"""A question's key comes from its values, so erasure must change those alike wherever they are kept."""

from registry.intake.checklist import reassess
from registry.intake.decisions import Choices
from registry.models import Decision
from tests.privacy.test_erasure import traces
from tests.privacy.test_erasure_of_decisions import REST, ZOFIA, erase, post, result
from titles.results.decisions import described


def test_an_answer_holds_though_its_question_named_them(world, settings):
    post(world, result(*REST, f"{ZOFIA},b,Bo,", event="Earlier"))
    data = result("c,Cy,b,Bo,", *REST) + b"Zofia Quillfeather was disqualified\n"
    (asked,) = world.examine(data).assessment.open_questions
    waiting = world.send(None, data, choices=Choices(answers={asked.key: "yes"}))
    erase(world)
    waiting.refresh_from_db()
    assert (reassess(waiting).open_questions, traces(settings, "quill", "zofia")) == ([], [])
    (shown,) = described(Decision.objects.all())
    assert shown.what.startswith("We have not acted on the note “[erased] was disqualified”. Have we read it rightly?")
    assert (world.send(None, data), traces(settings, "quill", "zofia")) == (waiting, [])
