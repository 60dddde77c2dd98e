"""What the organiser chose for one file holds for the next, until they take it back."""

from dataclasses import replace

from registry.intake.choices import Choices
from registry.intake.decisions import MENDS, answer_key, choices_in, edit_of
from registry.intake.records import Records
from registry.models import Decision, Event, Submission
from registry.scoring.doubts import FIELD_SIZE
from registry.scoring.findings import Finding, question
from registry.scoring.mends import mend_key
from registry.scoring.packing import unpack_facts
from registry.scoring.ranking import Reading
from registry.scoring.result import Stated

_STILL_MEANT = ("waiting", "returned", "posted", "corrected")


def last_sent(records: Records, event: Event | None) -> Submission | None:
    """The latest version that came from a file. Beside a posted result, one that was turned down is passed over."""
    posted = event is not None and event.result == Event.Result.POSTED
    versions = [one for one in records.versions(event) if not one.by_staff]
    return next((one for one in reversed(versions) if not posted or one.status in _STILL_MEANT), None)


def carried_over(choices: Choices, records: Records, event: Event | None, reading: Reading) -> Choices:
    """A stated fact holds while the file goes on saying what it replaced. The field's size is asked about instead."""
    if choices.afresh or not (last := last_sent(records, event)):
        return choices
    made = [one for one in records.decisions(event) if not one.by_secretary and one.made_on_id == last.source_id]
    earlier, said = choices_in(made), unpack_facts(last.file_facts)
    stated = {
        name: value
        for name, value in earlier.stated.given().items()
        if name not in (*choices.taken_back, "field_size")
        and (getattr(reading.ranking, name, None) or None) in (None, getattr(said, name))
    }
    unsure = any(found.code.startswith("encoding-") for found in reading.findings)
    return replace(
        choices,
        stated=Stated(**stated | choices.stated.given()),
        encoding=choices.encoding or (earlier.encoding if unsure and "encoding" not in choices.taken_back else ""),
        edits=(*(edit for edit in earlier.edits if mend_key(edit) not in choices.taken_back), *choices.edits),
        answers={key: value for key, value in earlier.answers.items() if key not in choices.taken_back}
        | dict(choices.answers),
    )


def key_to_take_back(decision: Decision) -> str:
    """As `Choices.taken_back` has it."""
    if decision.verb in MENDS:
        return mend_key(edit_of(decision))
    return answer_key(decision) if decision.verb == Decision.Verb.ANSWER else decision.topic or "encoding"


def earlier_field_size(
    choices: Choices, last: Submission | None, places_digest: str, found: list[Finding]
) -> tuple[Choices, list[Finding]]:
    """It holds for the very same ranking. Another may list the whole field, so that is a question."""
    size = last and last.stated.get("field_size")
    if not (last and size) or choices.afresh or choices.stated.field_size or "field_size" in choices.taken_back:
        return choices, found
    if places_digest == last.places_digest:
        return replace(choices, stated=replace(choices.stated, field_size=size)), found
    asked = any(one.code == FIELD_SIZE for one in found)
    return choices, found if asked else [
        *found,
        question(FIELD_SIZE, wording="earlier", version=last.version, numbers=[size]),
    ]
