"""What the second release kept only in sentences and names."""

import json

from tests.releases.test_data import DATABASE, RELEASES, unpack

WORDS = ("It has a field of fewer than 8.", "It would give someone a life title.", "Its event has a special table.")


def report():
    from registry.models import Action, Event, Submission

    versions, event = Submission.objects.order_by("pk"), Event.objects.get(pk=1)
    found = {
        "waits": [(one.obstacle, one.obstacle_value) for one in versions[:3]],
        "move": (event.reason, event.move_refusal),
        "automatic": sorted(set(Action.objects.filter(automatic=True).values_list("who", flat=True))),
        "loaded": sorted({one.sent_by for one in versions if one.loaded}),
        "closed": list(Event.objects.filter(closed_with_series=True).values_list("reason", flat=True)),
    }
    print(json.dumps(found))


def test_they_are_columns(installation):
    events = unpack(RELEASES[1], DATABASE, installation.folder)["tables"]["registry.event"]
    if DATABASE == "postgresql":
        installation.sql((installation.folder / "database.sql").read_text())
    first, second, *_ = (event["id"] for event in events if event["series_id"])
    for statement in (
        *(f"registry_submission SET waits_because = '{words}' WHERE id = {n}" for n, words in enumerate(WORDS, 1)),
        "registry_submission SET sent_by = 'The command line' WHERE id = 1",
        "registry_event SET reason = 'The move was declined: Too late' WHERE id = 1",
        "registry_series SET status = 'cancelled', reason = 'All off'",
        f"registry_event SET status = 'cancelled', reason = 'All off' WHERE id = {first}",
        f"registry_event SET status = 'cancelled', reason = 'Storm' WHERE id = {second}",
    ):
        installation.sql(f"UPDATE {statement}")
    installation.run("verify")
    assert json.loads(installation.python(f"from {__name__} import report; report()")) == {
        "waits": [["small-field", 8], ["life-title", None], ["special-table", None]],
        "move": ["", "Too late"],
        "automatic": ["The system"],
        "loaded": ["The command line"],
        "closed": ["All off"],
    }
