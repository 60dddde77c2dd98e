import pytest
from django.core.management import CommandError, call_command
from django.db import connection

from registry.models import Event, Load, Organiser, Submission
from tests.support.commands import call
from tests.support.world import FOUR_PAIRS, day, table
from titles.models import TitleGrant
from titles.players import services as players
from titles.standings.previews import confirm
from titles.years import services as years
from wbfpoints.management.base import PlainCommand

pytestmark = pytest.mark.sqlite_is_enough

FACTS = {"event": "Open", "end_date": "2026-01-10", "kind": "pairs", "boards": 18}
OTHERS = ("s t", "u v", "w x", "y z")


def result(*entrants, **facts):
    return table(*(entrants or FOUR_PAIRS), **FACTS | facts)


def in_one_table(first, *more):
    return first + b"".join(data.partition(b"\n")[2] for data in more)


@pytest.fixture
def load(tmp_path, world):
    def load(*given, code="ONE"):
        """Files and options. Returns the row of counts."""
        arguments = list(given)
        for number, data in enumerate(given):
            if isinstance(data, bytes):
                arguments[number] = tmp_path / f"{number}.csv"
                arguments[number].write_bytes(data)
        header, counts = call("import_results", "--organiser", code, *arguments)[0].split()
        assert header == "posted,corrected,skipped,held"
        return counts

    return load


@pytest.fixture
def refused(settings):
    def everything():
        with connection.cursor() as cursor:
            tables = {}
            for name in connection.introspection.table_names():
                cursor.execute(f"SELECT * FROM {name}")
                tables[name] = sorted(map(repr, cursor.fetchall()))
        return tables, set(settings.UPLOADS_FOLDER.rglob("*"))

    def refused(run, *arguments, **options):
        """Returns the message, having seen that no row and no file has changed."""
        before = everything()
        with pytest.raises(CommandError, match="Nothing was") as refusal:
            run(*arguments, **options)
        assert everything() == before
        return str(refusal.value)

    return refused


@pytest.fixture
def after_a_batch(monkeypatch):
    def after_a_batch(act):
        acts = [act]
        monkeypatch.setattr(PlainCommand, "progress", lambda _, text: "Posted" in text and acts and acts.pop()())

    return after_a_batch


def kill():
    raise SystemExit


@pytest.fixture
def master(world):
    """With 1,000 points exactly, of which the last 15 came by the usual scale."""
    world.start_year("2024-10-21")
    world.give("a", 985, "2025-01-10")
    world.post("2026-01-10", name="Open")
    assert world.standing("a") == (1000, "WOBM")


@pytest.fixture(
    params=[
        "start_year 2025-08-20",
        "withdraw_results --organiser ONE --from 2026-01-01 --to 2026-01-31 --reason Farmed",
        "change_rules --from 2024-10-21 --thresholds 500,1500,2500",
        "change_rules --from 2026-01-01 --pairs-bands 8:5 --recalculate",
        "import_results",
    ]
)
def taking(request, master, load):
    if request.param == "import_results":  # the title goes only with the second batch
        return lambda *options: load(result(*OTHERS, event="New"), result(*FOUR_PAIRS[::-1]), "--replace", *options)
    return lambda *options: call(*request.param.split(), *options)


def test_no_command_takes_a_life_title_unasked(taking, refused):
    said = refused(taking)
    assert "would take away the WOBM of Name a (player 1), won on 2026-01-10." in said
    assert "--take-titles" in said
    assert "--keep-titles" in said
    with pytest.raises(CommandError, match="not allowed with"):
        taking("--take-titles", "--keep-titles")


@pytest.mark.parametrize(("option", "title", "grants"), [("--take-titles", "WOTP", 0), ("--keep-titles", "WOBM", 1)])
def test_a_life_title_is_taken_or_kept_as_chosen(taking, world, option, title, grants):
    taking(option)
    assert world.standing("a")[1] == title
    assert [grant.counts_from for grant in TitleGrant.objects.all()] == [day("2026-01-10")] * grants
    taking()  # nothing is at stake any more
    call("verify")


def test_a_program_that_asks_to_keep_titles_keeps_them(master, world):
    with pytest.raises(CommandError, match="would take away"):
        call_command("start_year", "2025-08-20", keep_titles=False)
    call_command("start_year", "2025-08-20", keep_titles=True)
    assert world.standing("a")[1] == "WOBM"


def test_a_title_that_is_only_won_later_needs_no_option(taking, world):
    world.give("a", 900, "2026-02-01")
    taking()
    assert (world.standing("a")[1], TitleGrant.objects.count()) == ("WOBM", 0)


def test_a_killed_load_has_not_taken_a_title_that_its_next_batch_wins_back(master, load, world, after_a_batch):
    files = (result(*FOUR_PAIRS[::-1]), result("a t", "u v", event="New"), result(*OTHERS, event="Last"), "--replace")
    after_a_batch(kill)
    with pytest.raises(SystemExit):
        load(*files)
    assert world.standing("a") == (1000, "WOBM")
    assert load(*files) == "1,0,2,0"


def test_a_load_stops_before_it_takes_a_title_that_was_won_meanwhile(load, world, after_a_batch):
    world.post("2026-01-10", name="Open")
    after_a_batch(lambda: world.give("a", 985))
    with pytest.raises(CommandError, match="life title came to be at stake"):
        load(result(*OTHERS, event="New"), result(*FOUR_PAIRS[::-1]), "--replace")
    assert world.standing("a") == (1000, "WOBM")


def test_the_desk_leaves_no_job_a_year_start_that_takes_a_title_won_since_the_preview(master, world):
    with pytest.raises(Exception, match="that you were not warned of"):
        confirm(world.secretary, lambda: years.enter_year_start(world.secretary, day=day("2025-08-20")))
    world.run_jobs()
    assert world.standing("a") == (1000, "WOBM")


def test_what_is_entered_for_the_future_takes_no_title_when_it_comes(master, world):
    call("change_rules", "--from", "2026-06-05", "--thresholds", "2000,3000,4000", "--depreciation", "100")
    call("start_year", "2026-06-05")
    years.depreciate_if_due(day("2026-06-05"))
    assert world.standing("a") == (0, "WOBM")


def wins(count, year):
    """A pair wins 15 points on each of as many days."""
    days = (f"{year}-{1 + n // 28:02}-{1 + n % 28:02}" for n in range(count))
    return in_one_table(*(result("a b", f"c{on} d{on}", end_date=on) for on in days))


def test_a_title_from_years_without_a_year_start_is_refused(load, refused, world):
    files = (wins(17, 2024), wins(17, 2025))
    said = refused(load, *files, code="NEW")
    assert "Players who would get a title: 2, such as Name a (WOTP). A championship began on 2024-10-21." in said
    assert "--no-year-starts" in said
    call("start_year", "2023-08-20")
    refused(load, *files)
    assert load(*files, "--dry-run") == "34,0,0,0"
    assert load(*files, "--no-year-starts") == "34,0,0,0"
    assert load(*files) == "0,0,34,0"
    assert world.standing("a") == (510, "WOTP")


def test_points_on_record_count_towards_such_a_title(load, refused, world):
    world.give("a", 480, "2024-05-01")
    assert "get a title: 1, such as Name a" in refused(load, wins(1, 2024), wins(1, 2025))


@pytest.mark.parametrize(
    ("counts", "year_start"),
    [
        ({2024: 17, 2025: 16}, None),
        ({2025: 34}, None),
        ({2020: 17, 2021: 17}, None),
        ({2024: 1, 2025: 34}, "2024-11-01"),
    ],
    ids=["no title", "one year", "no championship", "a year start"],
)
def test_any_other_history_loads(load, counts, year_start):
    if year_start:
        call("start_year", year_start)
    assert load(*(wins(count, year) for year, count in counts.items())) == f"{sum(counts.values())},0,0,0"


def test_what_is_left_of_an_interrupted_load_is_not_refused(load, after_a_batch):
    call("start_year", "2023-08-20")
    files = (wins(1, 2023), wins(17, 2024), wins(17, 2025))
    after_a_batch(kill)
    with pytest.raises(SystemExit):
        load(*files, code="NEW")
    assert load(*files, code="NEW") == "34,0,1,0"
    assert list(Load.objects.order_by("pk").values_list("whole", flat=True)) == [False, True]


def test_a_mistyped_organiser_is_refused(load, refused):
    load(result())
    later = result("a b", "c z", "e f", "g h", end_date="2026-02-01")
    said = refused(load, later, code="OEN")
    assert "3 of the 4 players that it pays have the id and name of an account at ONE" in said
    assert "--new-organiser" in said
    refused(load, result(), code="OEN")  # which would only be held, as a repeat
    refused(load, later.replace(b"Name ", b""), code="OEN")
    assert load(later, "--new-organiser", code="TWO") == "1,0,0,0"
    assert load(result(end_date="2026-03-01"), code="TWO") == "1,0,0,0"


@pytest.mark.parametrize(
    "data",
    [result("a b", "y z", "c d", "e f"), result(end_date="2026-02-01").replace(b"Name ", b"Someone ")],
    ids=["only half", "other names"],
)
def test_an_organiser_with_players_of_its_own_is_created(load, data):
    load(result())
    assert load(data, code="TWO") == "1,0,0,0"
    assert Organiser.objects.filter(code="TWO").exists()


WEEKS = (result(event_id=7), result(*OTHERS, event_id=7, end_date="2026-01-17"))


@pytest.mark.parametrize("options", [(), ("--replace",)])
@pytest.mark.parametrize(
    "loads", [[WEEKS], [WEEKS[:1], WEEKS[1:]], [[in_one_table(*WEEKS)]]], ids=["one load", "two loads", "one table"]
)
def test_an_id_from_another_day_is_another_event(load, world, loads, options):
    for files in loads:
        assert load(*files, *options) == f"{2 // len(loads)},0,0,0"
    assert (world.standing("a"), world.standing("s")) == ((15, ""), (15, ""))
    assert load(*WEEKS[::-1], *options) == "0,0,2,0"
    mended = result(*OTHERS[::-1], event_id=7, end_date="2026-01-17", event="Renamed")
    assert load(mended, "--replace") == "0,1,0,0"
    assert (world.standing("a"), world.standing("y")) == ((15, ""), (15, ""))


@pytest.mark.parametrize("place", [1, 3])
def test_one_mistyped_date_does_not_split_an_event(load, refused, place):
    data = WEEKS[0].replace(b"2026-01-10,pairs,18,7,%d," % place, b"2026-01-11,pairs,18,7,%d," % place)
    assert "The event's end date is" in refused(load, data)
    assert load(data.replace(b"2026-01-11", b"")) == "1,0,0,0"


def test_two_ids_that_are_both_used_again_stay_two_events(load):
    days = ("2026-01-10", "2026-01-17")
    for data in [result(f"a{n}{on} b", "c d", event_id=n, end_date=on) for on in days for n in (1, 2)]:
        assert load(data, "--replace") == "1,0,0,0"


def test_the_site_and_a_load_agree_on_which_event_a_reused_id_means(load, world):
    load(*WEEKS)
    assert world.examine(WEEKS[1]).event == Event.objects.get(end_date="2026-01-17")
    notified, third = world.notify("2026-01-24", name="Open"), result("k l", "m n", event_id=7, end_date="2026-01-24")
    assert load(third) == "1,0,0,0"
    assert notified.submissions.posted().exists()
    assert load(*WEEKS, third) == "0,0,3,0"


def test_the_id_of_last_nights_awaited_event_is_not_guessed_at(load, refused, world):
    world.notify("2026-01-10", name="Open", event_id="7")
    next_day = result(*OTHERS, event_id=7, end_date="2026-01-11")
    assert "still awaits its result" in refused(load, next_day)
    assert load(WEEKS[0], next_day) == "2,0,0,0"


def test_a_result_that_still_waits_is_counted_as_held_again(load, world):
    load(result(end_date="2025-01-01"))
    players.record_death(world.secretary, world.player("a"), day=day("2025-06-01"), reason="Why")
    files = (result(), result(*OTHERS, event="Second"), result(*OTHERS, event="The second again"))
    assert load(*files) == "1,0,0,2"
    assert load(*files) == load(*files, "--replace") == "0,0,1,2"
    assert (Submission.objects.count(), Submission.objects.waiting().count()) == (4, 2)
