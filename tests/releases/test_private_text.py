"""Reasons and WBF numbers that the first release took as private, also after the second release has had the data."""

import json
import re
from pathlib import Path

import pytest

TOLD = {"table", "declined", "returned", "withdrawn", "entrant"}
PRIVATE = {"event", "at", "series", "approval", "ban", "recalculation", "load", "suspension"}


def look():
    """Runs in the upgraded installation."""
    from django.test import Client

    from registry.core.changes import Actor
    from registry.models import Action, Event, Mail, Person, Series, Submission
    from titles.api_access.tokens import create_organiser_token
    from titles.players.services import publish_wbf_numbers

    person = Person.objects.get(role="organiser")
    token = create_organiser_token(Actor.of(person.user), person, name="Test")
    client = Client(HTTP_HOST="localhost", HTTP_AUTHORIZATION=f"Bearer {token}")
    client.force_login(person.user, "django.contrib.auth.backends.ModelBackend")
    rows = [
        (name, row.pk) for name, model in (("events", Event), ("results", Submission)) for row in model.objects.all()
    ]
    rows += [("series", Series.objects.get().pk)]

    def read(paths):
        pages = [client.get(path) for path in paths]
        assert {page.status_code for page in pages} == {200}
        return b" ".join(page.getvalue() for page in pages).decode()

    lists = ["/rankings.csv?country=POL", "/titles.csv?country=POL"]
    lists += ["/editions/1.csv?country=POL"] * Action.objects.filter(verb="edition.published").count()
    found = {
        "portal": read(f"/organiser/{name}/{pk}/" for name, pk in rows),
        "api": read(["/api/v1/changes", *(f"/api/v1/{name}/{pk}" for name, pk in rows)]),
        "mail": Mail.objects.get(key__startswith="decisions:").body,
        "log": " ".join(Action.objects.values_list("why", flat=True)),
        "lists": read(lists),
    }
    publish_wbf_numbers(Actor.of(Person.objects.get(role="secretary").user), reason="Agreed")
    print(json.dumps(found | {"published": read(lists)}))


@pytest.mark.parametrize(
    ("backup", "told_since", "private_since", "published"),
    [("first", set(), set(), {"770011"}), ("second", {"approval", "cancelled", "ban"}, {"second"}, {"770022"})],
)
def test_only_the_log_has_them(installation, backup, told_since, private_since, published):
    installation.run("restore", Path(__file__).parent / "private_text" / f"{backup}.zip")
    found = json.loads(installation.python(f"from {__name__} import look; look()"))

    def texts(readers, where):
        return set(re.findall(rf"\b{readers} (\w+)", found[where]))

    for where, told in (("portal", TOLD | told_since), ("api", TOLD | told_since), ("mail", TOLD)):
        assert (texts("private", where), texts("told", where)) == (set(), told), where
    assert texts("private", "log") == PRIVATE | private_since
    assert [set(re.findall(r"7700\d\d", found[when])) for when in ("lists", "published")] == [set(), published]
