import datetime as dt
import html
import re

import django_tables2 as tables
import pytest
from django.template import RequestContext, Template

from registry.models import Token
from registry.organisers import tokens
from registry.web.tables import Table
from tests.support.world import NOW, day

EVENTS = "/organiser/events/"


def shown(page, table="table", field="name"):
    return [getattr(row.record, field) for row in page.context[table].paginated_rows]


def link(page, ending):
    return html.unescape(re.search(f'href="([^"#]*)[^"]*{ending}', page.text)[1])


@pytest.fixture
def organiser(world):
    for name, on, kind in (("beta", "05-20", "teams"), ("Gamma", "05-10", "pairs"), ("Alpha", "05-30", "individual")):
        world.notify(f"2026-{on}", name=name, kind=kind)
    return world.client(world.sender)


def test_each_heading_sorts_and_then_turns_round(organiser):
    first = organiser.get(f"{EVENTS}?sort=none")
    for column, expected in {
        "name": ["Alpha", "beta", "Gamma"],
        "kind": ["Alpha", "Gamma", "beta"],
        "last_day_on_time": ["Gamma", "beta", "Alpha"],
        "end_date": ["Gamma", "beta", "Alpha"],
        "state": ["Gamma", "beta", "Alpha"],
    }.items():
        up = organiser.get(EVENTS + link(first, f'#by-{column}"'))
        down = organiser.get(EVENTS + link(up, f'#by-{column}"'))
        assert (shown(up), shown(down)) == (expected, expected[::-1])
        marked = [re.findall(r'id="by-(\w+)"[^>]*aria-sort="(\w+)"', page.text) for page in (up, down)]
        assert marked == [[(column, "ascending")], [(column, "descending")]]


def test_nonsense_leaves_the_list_as_it_was(organiser):
    for query in ("sort=", "sort=-", "sort=--name", "sort=?", "sort=organiser__code", 'sort="><b>', "per_page=-1"):
        page = organiser.get(f"{EVENTS}?page=x&{query}")
        assert (shown(page), "<b>" in page.text) == (["Alpha", "beta", "Gamma"], False)


def test_equal_rows_keep_their_order_across_pages_and_a_search(world):
    made = world.series(last_day=day("2026-06-30")).events.order_by("-pk").values_list("pk", flat=True)
    client = world.client(world.sender)
    first = client.get(f"{EVENTS}?q=daily&sort=-kind&per_page=1000")
    second = client.get(EVENTS + link(first, '" rel="next"'))
    assert [shown(page, field="pk") for page in (first, second)] == [list(made[:50]), list(made[50:])]
    assert 'name="sort" value="-kind"' in second.text
    assert link(second, '#by-name"') == "?q=daily&sort=name&per_page=1000"


def test_the_overviews_lists_sort_apart_and_keep_their_events(world, organiser):
    world.series()
    before, after = organiser.get("/organiser/"), organiser.get("/organiser/?coming-sort=-end_date")
    assert len(shown(before, "coming")) == 8
    assert shown(after, "coming", "pk") == shown(before, "coming", "pk")[::-1]
    assert shown(after, "due") == shown(before, "due") == ["Gamma", "beta", "Alpha"]
    assert link(after, '#due-by-name"') == "?coming-sort=-end_date&due-sort=name"


def test_a_token_that_was_never_used_sorts_as_the_oldest(world):
    for name, used_at in (("Lately", NOW), ("Unused", None), ("Earlier", NOW - dt.timedelta(days=1))):
        tokens.create_token(world.sender, world.sender.user.person, name=name)
        Token.objects.filter(name=name).update(used_at=used_at)
    page = world.client(world.sender).get("/organiser/tokens/?sort=-used_at")
    assert shown(page, "tokens") == ["Lately", "Earlier", "Unused"]


def test_a_table_obeys_the_librarys_hooks_and_text_stays_text(rf):
    class Hooked(Table):
        name = tables.Column()

        class Meta:
            row_attrs = {"data-name": lambda record: record["name"]}

        def render_name(self, value):
            return value.upper()

    context = RequestContext(rf.get("/"), {"table": Hooked([{"name": "<i>"}])})
    drawn = Template("{% load django_tables2 %}{% render_table table %}").render(context)
    assert 'data-name="&lt;i&gt;"' in drawn
    assert ">&lt;I&gt;</td>" in drawn
