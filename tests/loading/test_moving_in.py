"""A sheet's mapper, its linked ids and WBF numbers, the comparison, and the first steps."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from registry.core.refusal import Refusal
from registry.formats.rows.fixed_columns import FixedColumns, table_from_bytes
from registry.models import Account, Action, Draft, Organiser, Player
from tests.support.desk import DeskForm
from tests.support.world import day, rolled_back
from titles.loading.balance_sheet import AS_HEADED
from titles.loading.comparison import DIFFERENT, ONLY_OURS, ONLY_THEIRS, SMALL, compare
from titles.loading.openings import read_sheet, take_over, undo_for_player, undo_take_over
from titles.players import bans, linking, services
from titles.players.sharing import share_ids
from titles.privacy.erasure import erase_player
from wbfpoints.verification import verify

HEAD = "Name,WBF number,ONE id,TWO id,Balance\n"
CUT_OFF, WHY = day("2025-01-01"), {"reason": "Handover"}


@pytest.fixture
def two(world):
    return world.sanction("TWO")


def take(world, rows):
    return take_over(world.secretary, data=(HEAD + rows).encode(), cut_off=CUT_OFF, organiser=world.organiser, **WHY)


def refused(world, rows):
    with pytest.raises(Refusal) as refusal:
        take(world, rows)
    return [(finding.code, finding.where) for finding in refusal.value.findings]


def holder(player_ref, code="TWO"):
    return Account.objects.get(organiser__code=code, player_ref=player_ref).player


def number(world, player, wbf_number):
    services.edit_player(world.secretary, player, name=player.name, country="", wbf_number=wbf_number, **WHY)


def file(text):
    return SimpleUploadedFile("old.csv", text.encode())


def test_a_rows_ids_are_one_player_until_it_is_undone(world, two):
    taken = take(world, "Name a,101,a,a2,990\nBo Ek,102,,b2,7\nCy Näs,103,,,8\nDi Lo,104,di,d2,9\n")
    assert taken[:5] == (4, 6, 2, 4, 101_400)
    assert (holder("a2"), holder("a2").wbf_number) == (world.player("a"), "101")
    world.post("2026-05-01")
    assert world.standing("a") == (1005, "WOBM")
    number(world, holder("b2"), "555")
    assert undo_take_over(world.secretary, organiser=Organiser.objects.get(code="TWO"), cut_off=CUT_OFF, **WHY) == 3
    assert (world.standing("a"), holder("a2") == world.player("a")) == ((15, ""), False)
    assert set(Player.objects.values_list("wbf_number", flat=True)) == {"", "103", "555"}
    assert take(world, "Name a,101,a,a2,99\n").links == 1
    assert undo_take_over(world.secretary, organiser=None, cut_off=CUT_OFF, **WHY) == 2
    assert not Account.objects.exclude(cut_off=None).exists()
    assert list(verify()) == []


def test_undoing_leaves_a_link_by_hand_and_takes_a_ban_off_the_other_id(world, two):
    data = b"id,ONE id,balance\nx,a,5\ny,q,6\n"
    take_over(world.secretary, data=data, cut_off=CUT_OFF, organiser=world.organiser, **WHY)
    world.post("2026-05-01")
    x, y, q = world.player("x"), world.player("y"), Account.objects.get(player_ref="q").home
    linking.unlink_player(world.secretary, y, other=q, **WHY)
    linking.link_players(world.secretary, y, other=q, **WHY)
    bans.ban_player(world.secretary, x, first_day=day("2026-05-01"), last_day=day("2026-05-01"), **WHY)
    assert world.standing("a") == (5, "")
    undo_for_player(world.secretary, x, **WHY), undo_for_player(world.secretary, y, **WHY)
    assert (world.standing("a"), world.player("q")) == ((15, ""), y)


def test_conflicts_stop_the_sheet_and_leave_nothing(world, two):
    world.post("2026-05-01")
    number(world, world.player("a"), "101")
    accounts = Account.objects.count()
    for rows, code in {
        "Al Ek,1,n,x,5\nBo Lo,2,m,X,5\n": "id-twice",
        "Al Ek,7,n,,5\nBo Lo,007,m,,5\n": "number-twice",
        "Al Ek,1,n,,5\nAl Ek,101,m,,5\n": "number-taken",
        "Al Ek,1,n,,5\nSomeone Else,101,,,5\n": "number-taken",
        "Al Ek,1,n,,5\nName a,102,a,,5\n": "number-differs",
        "Al Ek,1,n,,5\n,999,,,5\n": "member-empty",
        "Al Ek,1,,,5\nAl Ek,2,,,5\n": "id-twice",
    }.items():
        assert refused(world, rows) == [(code, "row 3")], rows
    with pytest.raises(Refusal) as refusal:
        take_over(world.secretary, data=b"id,ONE id,total\nb,c,5\n", cut_off=CUT_OFF, organiser=world.organiser, **WHY)
    assert "both played in one event" in refusal.value.findings[0].message
    assert Account.objects.count() == accounts
    assert take(world, ",101,,,5\n").accounts == 1
    assert world.standing("a") == (20, "")


def test_one_id_on_a_shared_platform_is_one_player(world, two):
    share_ids(world.secretary, two, platform="BBO", others=[world.organiser], **WHY)
    assert refused(world, "Al Ek,1,x,,5\nAl Ek,2,,x,6\n") == [("player-twice", "row 3")]
    assert refused(world, "Al Ek,,x,y,5\nAl Ek,,,x,6\n") == [("player-twice", "row 3")]
    with rolled_back():
        assert "player-twice" in [finding.code for finding in take(world, "Al Ek,,x,,5\nAl Ek,,,x,6\n").findings]
        assert world.standing("x") == (11, "")
    take(world, "Al Ek,1,x,x,5\n")
    undo_take_over(world.secretary, organiser=None, cut_off=CUT_OFF, **WHY)
    assert (holder("x"), holder("x").wbf_number) == (world.player("x"), "")


def test_an_erased_player_does_not_come_back_by_another_id(world, two):
    world.post("2026-05-01")
    erase_player(world.secretary, world.player("a"), **WHY)
    take(world, "Name a,101,a,a2,5\n")
    assert not Account.objects.filter(player_ref__in=("a", "a2")).exists()
    assert not Player.objects.exclude(wbf_number="").exists()


def test_the_mapper_asks_and_other_columns_need_another_preview(world, two):
    sheet = DeskForm(world.client(world.secretary), "/admin/registry/player/take-over/")
    sheet.send(file=file("Wer;Kennung;Alt;Neu\nAl Ek;al;1.200;2.400\n"), cut_off="2025-01-01", **WHY)
    assert sheet.errors == ["Which column has the balances? Say below what each column holds."]
    sheet.send(column0="name", column1="id:TWO", column2="balance")
    assert "could be thousands or decimals" in sheet.errors[1]
    sheet.send(decimal_mark=",").send(column2="", column3="balance", confirm="")
    assert not Player.objects.exists()
    sheet.send(confirm="")
    assert (holder("al").name, holder("al").standing.balance) == ("Al Ek", 240_000)


def test_a_comparison_sorts_out_who_differs_and_why(world, two):
    world.start_year("2025-08-20")
    take(world, "Al Ek,1,a,a2,100\nBo Ek,2,bo,,100\nCy Ek,3,cy,,4\nDi Ek,4,di,,1500\nEd Ek,5,ed,,50\nFi Ek,6,fi,,10\n")
    world.post("2026-05-01")

    def found(rows, as_of):
        data = f"WBF number,TWO id,ONE id,Balance,Title\n{rows}".encode()
        result = compare(read_sheet(data, None, AS_HEADED, opening=False)[0], day(as_of))
        groups = result.groups.items()
        return result.agree, {name: [(one.where, one.difference) for one in lines] for name, lines in groups if lines}

    rows = ",a2,,60,\n2,,,60.01,\n3,,,2.40,\n4,,,900,WOBIM\n,,new,9,\n,,idle,0,\n,,fi,6,\n"
    assert found(rows, "2026-04-30") == (
        3,
        {
            DIFFERENT: [("row 5", 0), ("row 3", -1)],
            ONLY_THEIRS: [("row 6", -900)],
            ONLY_OURS: [("", 3000)],
            SMALL: [("row 4", -240)],
        },
    )
    assert ("row 2", 1500) in found(rows, "2026-05-01")[1][DIFFERENT]
    assert ("row 2", -100) in found("3,,,1,\n", "2026-04-30")[1][DIFFERENT]  # not what was written off


def test_the_comparisons_page_its_download_and_its_end(world):
    world.post("2026-05-01", ("a b", "c d"))
    client, ours = world.client(world.secretary), world.balances()["a"]
    sheet = DeskForm(client, "/admin/registry/player/compare/")
    sheet.send(file=file(f"ONE id,name,balance\na,,{ours + 1}\nb,,{ours}\nz,=Zed,5\n"))
    url = sheet.page.redirect_chain[-1][0]
    assert sheet.tree.xpath("//table//a/@href")[0] == world.player("a").get_absolute_url()
    book = b"".join(client.get(f"{url}&download=1").streaming_content)
    rows = [cells for _, cells in table_from_bytes(book, FixedColumns({"finding": "finding"}, ())).rows]
    assert [(row[0], row[2], row[7]) for row in rows[:2]] == [
        (DIFFERENT, "ONE:a", "-1"),
        (ONLY_THEIRS, "=Zed, ONE:z", "-5"),
    ]
    erase_player(world.secretary, world.player("a"), **WHY)
    assert not Draft.objects.filter(organiser=None).exists()
    assert "until someone is erased" in client.get(url).text


def test_the_first_steps_follow_the_records_and_can_be_put_away(world, two):
    client = world.client(world.secretary)

    def next_step(**sent):
        page = client.post("/admin/first-steps/", sent, follow=True) if sent else client.get("/admin/")
        return (steps := page.context["first_steps"]) and steps["to_do"].order

    assert (next_step(), next_step(skip=1)) == (1, 3)
    take(world, "Al Ek,1,a,,5\n")
    assert (next_step(), next_step(skip=4), next_step(skip=4)) == (4, 5, 5)
    assert Action.objects.filter(verb="first-steps.skipped").count() == 2
    undo_take_over(world.secretary, organiser=None, cut_off=CUT_OFF, **WHY)
    assert (next_step(), next_step(skip=0), next_step(bring_back=0)) == (3, None, 3)
