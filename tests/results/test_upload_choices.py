import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from hypothesis import given, settings
from hypothesis import strategies as st

from registry.intake.checklist import reassess
from registry.intake.decisions import Choices
from registry.models import Draft
from registry.scoring.ranking import Role
from tests.support.preview import Preview
from tests.support.world import FOUR_PAIRS, day, rolled_back, table
from titles.results import corrections
from titles.results import submitting as results
from titles.results.submitting import answer_as_organiser

pytestmark = pytest.mark.sqlite_is_enough

TEAMS = [" ".join(f"{team}{n}" for n in range(4)) for team in "abcdef"]
SWAPPED = [*TEAMS[:4], TEAMS[5], TEAMS[4]]


@pytest.fixture
def mended(world):
    """An event whose posted result has a mend of every kind."""
    event = world.notify(kind="teams", boards=24)
    preview = Preview(world, table(*TEAMS, boards=8), event)
    preview.press("facts", "facts", boards=24)
    preview.post("entrants/0/", fill_ins=[1], id="z", name="Fifth Player")
    preview.post("entrants/1/", disqualified="on")
    preview.post("entrants/2/", id0="right")
    world.approve(preview.submit())
    assert world.balances() == PAID
    return event


PAID = dict.fromkeys(("a0", "a2", "a3", "z"), 18) | dict.fromkeys(("right", "c1", "c2", "c3"), 13)
PAID |= dict.fromkeys(TEAMS[3].split(), 9)


def paid(world):
    return {who: points for who, points in world.balances().items() if points}


def test_a_correction_keeps_the_mends_and_shows_what_differs(world, mended):
    for teams in (SWAPPED, TEAMS):
        preview = Preview(world, table(*teams, boards=8), mended)
        assert {row.player[5] for row in preview.page.context["differences"]} == {"e", "f"}
        assert preview.page.text.count("From the last version") == 4
        world.approve(preview.submit())
        assert paid(world) == PAID


def test_mends_follow_their_people_to_other_rows_and_columns(world, mended):
    turned = [" ".join(team.split()[::-1]) for team in (TEAMS[2], TEAMS[1], TEAMS[0], *TEAMS[3:])]
    world.approve(Preview(world, table(*turned, boards=8), mended).submit())
    assert paid(world) == {who: {18: 13, 13: 18}.get(points, points) for who, points in PAID.items()}


def test_they_outlive_a_change_at_the_desk_and_a_version_that_was_withdrawn(world, mended):
    corrections.disqualify_entrant(world.secretary, mended.submissions.posted().get(), entrant=5, reason="Ruled")
    results.withdraw_result(world.sender, world.send(mended, table(*TEAMS, boards=24), choices=Choices(afresh=True)))
    world.approve(world.send(mended, table(*SWAPPED, boards=8)))
    assert paid(world) == PAID


def test_a_carried_mend_or_fact_can_be_taken_back(world, mended):
    preview = Preview(world, table(*SWAPPED, boards=8), mended)
    preview.post(undo=preview.page.context["edits"][0][0])
    assert preview.upload.assessment.in_file.entrants[0].members[1].role is Role.PLAYER
    preview.press("facts", "facts", boards="")
    assert (preview.upload.assessment.in_file.boards, len(preview.upload.choices.edits)) == (8, 3)


def test_a_file_that_has_been_put_right_is_not_mended_twice(world, mended):
    right = table(f"{TEAMS[0]} z", TEAMS[1], TEAMS[2].replace("c0", "right"), *SWAPPED[3:], boards=20)
    preview = Preview(world, right, mended)
    assert preview.page.text.count("The file already says so") == 2
    assert world.approve(preview.submit()).boards == 20
    assert paid(world) == PAID


def test_a_mend_whose_player_has_gone_is_told_and_falls_on_nobody_else(world, mended):
    preview = Preview(
        world, table(TEAMS[0].replace("a1", "new"), *TEAMS[1:], boards=8).replace(b"Name new", b"Name a1"), mended
    )
    assert "we do not find Name a1 (a1) here" in preview.page.text
    world.approve(preview.submit())
    assert paid(world) == PAID | {"new": 18}


def test_a_program_carries_them_over_unless_it_says_not_to(world, mended):
    def earners(**options):
        form = {"file": SimpleUploadedFile("r.csv", table(*SWAPPED, boards=24)), "notified": mended.pk, **options}
        awards = world.api_client(world.sender).post("/api/v1/results/check-file", form).json()["awards"]
        return {award["player_id"] for award in awards if award["points"] == "18"}

    assert (earners(), earners(afresh=True)) == ({"a0", "a2", "a3", "z"}, set(TEAMS[0].split()))


def test_a_second_check_keeps_the_name_and_the_date_that_found_the_event(world):
    event = world.notify(name="Open")
    preview = Preview(world, table(*FOUR_PAIRS))
    preview.press("facts", "facts", event="Open", end_date="2026-05-30")
    preview.press("facts", "facts", boards=20)
    assert (preview.upload.event, preview.upload.choices.stated.end_date) == (event, day("2026-05-30"))


def test_a_player_is_given_an_id(world):
    preview = Preview(world, table("~Ann_Lund b", "c d"), world.notify())
    preview.post("entrants/0/", id0="0", id1="b")
    assert "That is not an id" in preview.page.text
    preview.post("entrants/0/", id0="0042", id1="b")
    world.approve(preview.submit())
    assert (world.balances(), world.player("42").name) == ({"42": 15, "b": 15}, "Ann Lund")


def test_one_of_a_pairs_three_players_is_the_fill_in(world):
    preview = Preview(world, table("a b x", *FOUR_PAIRS[1:]), world.notify())
    assert "substitute" in [finding.code for finding in preview.upload.findings]
    preview.post("entrants/0/", fill_ins=[1])
    world.approve(preview.submit())
    assert world.balances() == {"a": 15, "x": 15, "c": 11, "d": 11}


def test_an_entrants_form_that_is_sent_twice_acts_once(world):
    preview = Preview(world, table(*FOUR_PAIRS), world.notify())
    form = {"seen": preview.client.get(f"{preview.url}entrants/0/").context["form"]["seen"].value(), "id0": "q"}
    for _ in range(2):
        preview.post("entrants/0/", **form)
    assert len(preview.page.context["edits"]) == 1


def test_an_error_about_headings_points_to_the_mapping_form(world):
    assert 'href="#map"' in Preview(world, b"one,two,three\n1,a,b\n2,c,d\n", world.notify()).page.text


NAMES = [[f"Zoë {team}{seat}son" for seat in "wxyz"] for team in "ABC"]
FILE = "place,name1,id1,name2,id2,name3,id3,name4,id4\n" + "".join(
    f"{row + 1},{','.join(f'{name},{row + 1}0{seat}' for seat, name in enumerate(names))}\n"
    for row, names in enumerate(NAMES)
)
ROW, SEAT = st.integers(0, 2), st.integers(0, 3)
STEPS = st.one_of(
    st.tuples(st.sampled_from(["fill-in", "id"]), ROW, SEAT),
    st.tuples(st.sampled_from(["disqualify", "add"]), ROW),
    st.tuples(st.just("undo"), st.integers(0, 9)),
    st.tuples(st.just("state"), st.sampled_from([{"boards": 30}, {"event": "Cup"}, {"end_date": day("2026-05-30")}])),
    st.tuples(st.just("encoding"), st.sampled_from(["", "windows-1251"])),
    # Without the first player, without any ids, without the places, and as it was.
    st.tuples(st.just("map"), st.sampled_from([(1, 2), (2, 4, 6, 8), (0,), ()])),
)


class Sitting:
    """Takes steps at a preview, and keeps its own account of what has been chosen."""

    def __init__(self, world, client):
        self.preview, self.stated, self.mends = Preview(world, FILE.encode("cp1252"), client=client), {}, []
        self.columns = {field.name: field.value() for field in self.preview.page.context["preview"].columns}

    def take(self, verb, first, seat=None):
        if verb == "state":
            self.stated |= first
            self.preview.press("facts", "facts", **first)
        elif verb == "encoding":
            self.preview.press("facts", "facts", encoding=first)
        elif verb == "map":
            self.preview.post(map="", **self.columns | {f"column{n}": "" for n in first})
        elif verb == "undo" and first < len(self.mends):
            self.preview.post(undo=self.preview.page.context["edits"][first][0])
            del self.mends[first]
        elif verb != "undo" and self.preview.upload.assessment and (verb, first, seat) not in self.mends:
            self.mend(verb, first, seat)

    def mend(self, verb, row, seat):
        form = {"disqualified": "on"} if verb == "disqualify" else {"id": f"extra{row}"}
        if seat is not None:
            members = self.preview.upload.assessment.in_file.entrants[row].members
            found = [
                n for n, who in enumerate(members) if who.name[3:] == NAMES[row][seat][3:] and who.role == "player"
            ]
            if not found:
                return
            form = {"fill_ins": found} if verb == "fill-in" else {f"id{found[0]}": f"new{row}{seat}"}
        self.preview.post(f"entrants/{row}/", **form)
        self.mends.append((verb, row, seat))


@pytest.mark.slow
def test_any_sequence_keeps_every_choice_that_was_not_taken_back(world):
    world.notify(name="Cup", kind="teams")
    client = world.client(world.sender)

    @settings(max_examples=12)
    @given(st.lists(STEPS, min_size=4, max_size=9))
    def check(steps):
        with rolled_back():
            sitting = Sitting(world, client)
            for step in (*steps, ("map", ())):
                sitting.take(*step)
            ranking, found = sitting.preview.upload.assessment.in_file, set()
            for row, entrant in enumerate(ranking.entrants):
                found |= {("disqualify", row, None)} if entrant.disqualified else set()
                found |= {("add", row, None) for _ in entrant.members[4:]}
                for seat, who in enumerate(entrant.members[:4]):
                    found |= {("fill-in", row, seat)} if who.role is Role.FILL_IN else set()
                    found |= {("id", row, seat)} if who.id == f"new{row}{seat}" else set()
            assert found == set(sitting.mends)
            assert Choices.unpack(Draft.objects.get().choices).stated.given() == sitting.stated

    check()


def test_a_stated_field_size_counts_is_shown_to_the_secretary_and_is_asked_about_for_a_correction(world):
    event = world.notify()
    preview = Preview(world, table(*FOUR_PAIRS), event)
    preview.press("facts", "facts", field_size=3)
    assert "must be from 4" in preview.page.text
    preview.press("facts", "facts", field_size=30)
    sent = preview.submit()
    assert "Size of the field" in world.client(world.secretary).get(f"/admin/registry/submission/{sent.pk}/").text
    world.approve(sent)
    assert world.standing("g") == (6, "")
    correction = world.send(event, table(*FOUR_PAIRS[::-1]))
    [asked] = reassess(correction).open_questions
    assert "paid as a field of 30" in asked.message
    answer_as_organiser(world.sender, correction, answers={asked.key: "30"})
    world.approve(correction)
    assert world.standing("a") == (6, "")


def test_a_program_pays_no_captain_who_did_not_play(world):
    def team(letter, *more):
        return [{"id": f"{letter}{n}"} for n in range(4)] + [{"id": "c", "name": name} for name in more]

    entrants = [{"place": 1, "players": team("a", "Cy Ek (npc)")}, {"place": 2, "players": team("b")}]
    body = {"notified": world.notify(kind="teams").pk, "entrants": entrants}
    awards = world.api_client(world.sender).post("/api/v1/results/check", body, "application/json").json()["awards"]
    assert [award["player_id"] for award in awards if award["points"] != "0"] == ["a0", "a1", "a2", "a3"]
