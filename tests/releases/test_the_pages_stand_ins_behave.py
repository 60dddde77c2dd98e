import datetime as dt
import sqlite3
from importlib import import_module
from itertools import count

from titles.public.lists import Row
from titles.rules.replay import Title


def test_a_shared_answer_is_fresh():
    shared = import_module("registry.web.shared_answer").SharedAnswer(count(1).__next__)
    assert [shared(), shared()] == [1, 2]


def test_dates_are_read_once_for_whoever_asks(monkeypatch):
    converters = {}
    monkeypatch.setattr(sqlite3, "register_converter", converters.__setitem__)
    import_module("registry.tuning").read_each_date_once(sender=None)
    assert converters["date"](b"2026-03-15") == dt.date(2026, 3, 15)
    assert converters["date"](b"2026-03-15") is converters["date"](b"2026-03-15")


def test_the_old_urlconf_has_its_two_routes():
    assert [route.name for route in import_module("registry.web.urls").urlpatterns] == ["healthz", "apply"]
    assert import_module("registry.templatetags.words").path_of("apply") == "/apply/"


def test_a_table_of_holders_gives_its_rows_as_text():
    row = Row(1, 7, "Made <up>", "POL", 123_450, Title.WOTP, dt.date(2026, 3, 15))
    table = import_module("titles.public.tables").HolderTable([row])
    ((name, *others),) = table.cells()
    assert name.startswith('<a href="/players/7/">Made &lt;up&gt;</a>')
    assert others == ["Poland", "15 Mar 2026", "1,234.50"]
    assert table.layout.names == ["name", "country_name", "title_since", "balance"]
    assert table.layout.head.endswith('<th scope="col" class="number">Points</th>')
    assert table.body().endswith('<td class="number">1,234.50</td></tr>\n')
