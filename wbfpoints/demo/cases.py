"""The demo's last few weeks, which leave a made-up case of each kind at the desk."""

import datetime as dt
from typing import Any

from registry.core import clock
from registry.events import series
from registry.events import services as events
from registry.intake.checklist import reassess
from registry.intake.decisions import Choices
from registry.intake.upload import examine
from registry.models import Account, Ban, Installation, Player, Request
from registry.models.players import shown
from registry.organisers import applications
from registry.organisers import services as organisers
from registry.scoring.mends import Edit, Verb
from registry.scoring.ranking import Kind, Stated
from titles.farming.signs import look_for_signs
from titles.inbox import services as inbox
from titles.players import bans
from titles.players import services as players
from titles.players.services import record_death
from titles.results import corrections
from titles.results.submitting import answer_as_organiser, return_result, submit_result
from wbfpoints.demo.season import DAY, HOUR, REASON, DemoPlayer, Season
from wbfpoints.demo.tables import fill_tables

_LETTERS = {
    Request.Kind.MISSING: "I played in the Midweek Pairs three days ago, and see no points for it.",
    Request.Kind.DETAILS: "I have moved, and now play for Portugal.",
    Request.Kind.DEATH: "My partner died last Sunday. Please mark the record.",
    Request.Kind.HIDE: "Please take me off the public lists. I would like to keep my points.",
    Request.Kind.ERASE: "I have stopped playing. Please erase all that you hold about me.",
}


def fill_cases(seasons: list[Season], today: dt.date) -> None:
    _farming_and_a_death(seasons[2], today)
    _queues(seasons, today)
    _queries(seasons[2], today)
    _decisions_and_bans(seasons[2], today)
    fill_tables(seasons[0], today)


def fill_this_month(season: Season) -> None:
    """A trusted organiser's result, which posts itself, so that the month's race has leaders in its first days too."""
    start = clock.now().replace(minute=0, second=0, microsecond=0) - 4 * HOUR
    times: dict[str, Any] = {"starts_at": start, "ends_at": start + 2 * HOUR}
    with clock.pretend(start - 10 * DAY):
        event = events.notify_event(
            season.person, season.organiser, name="Express Pairs", kind="pairs", boards=18, **times
        )
        events.approve_event(season.secretary, event)
    season.send(event)


def _queues(seasons: list[Season], today: dt.date) -> None:
    """Events, results, series and an application that wait."""
    aurora, harbour, prairie = seasons
    _corrected(aurora, today - 29 * DAY)
    _without_an_id(harbour, today - 27 * DAY)
    _with_a_question(prairie, today - 6 * DAY)
    prairie.send(prairie.approved("Harvest Swiss Pairs", today - 24 * DAY), after=20 * DAY)
    harbour.approved("Reef Sunday Teams", today - 21 * DAY, "teams", 24)
    returned = aurora.send(aurora.approved("Amber Individual", today - 9 * DAY, "individual", 12))
    with clock.pretend(returned.sent_at + DAY):
        return_result(aurora.secretary, returned, reason="Two players have swapped places. Please check.")
    for season in seasons:
        season.send(season.approved("Midweek Pairs", today - 3 * DAY))
        season.approved("Evening Pairs", today - 2 * DAY, boards=12)
        season.approved("Weekend Teams", today + 6 * DAY, "teams", 32)
    prairie.notify("Bison Speedball", today + 9 * DAY, boards=12)
    aurora.notify("Northern Lights Grand Final", today + 20 * DAY, boards=64, special=True)
    organisers.set_trust(aurora.secretary, aurora.organiser, trusted=True, size=8, reason="Years without a fault")
    _series(aurora, "Amber Daily", range(7), today, approved=True)
    _series(harbour, "Ferry Weeknights", range(5), today, approved=False)
    applications.apply_for_sanction(
        name="Savanna Bridge Online (demo)",
        time_zone="Africa/Nairobi",
        contact="Demo Applicant",
        email="applicant@example.org",
        about="Made up: two pairs games a week, of about twenty tables.",
    )
    stated = Stated("Pop-up Pairs", today - 4 * DAY, Kind.PAIRS, 16)
    data = harbour.table(harbour.ranking("pairs"))
    submit_result(harbour.person, examine(harbour.organiser, "made-up-result.csv", data, None, Choices(stated)))


def _corrected(season: Season, day: dt.date) -> None:
    """One correction that is posted, and one that waits."""
    event, entrants = season.approved("Vistula Cup", day), season.ranking("pairs")
    season.post(season.send(event, data=season.table(entrants)))
    entrants[:2] = entrants[1::-1]
    season.post(season.send(event, 3 * DAY, season.table(entrants)), "A score on board 7 was entered the wrong way.")
    entrants[2:4] = entrants[3:1:-1]
    season.send(event, 10 * DAY, season.table(entrants))


def _without_an_id(season: Season, day: dt.date) -> None:
    entrants = season.ranking("pairs")
    entrants[0][0] = entrants[0][0]._replace(user_name="")
    season.post(season.send(season.approved("Ferry Pairs", day), data=season.table(entrants)))


def _with_a_question(season: Season, day: dt.date) -> None:
    entrants = season.ranking("pairs")
    entrants[1][0] = entrants[1][0]._replace(name=f"{entrants[1][0].name} (on probation)")
    season.send(season.approved("Silo Pairs", day), data=season.table(entrants))


def _series(season: Season, name: str, weekdays: range, today: dt.date, approved: bool) -> None:
    notified = series.notify_series(
        season.person,
        season.organiser,
        name=name,
        kind="pairs",
        boards=12,
        weekdays=weekdays,
        times=[dt.time(14), dt.time(20)],
        minutes=90,
        first_day=today + 3 * DAY,
        last_day=today + 30 * DAY,
        description="Made up: a friendly game of 12 boards, open to everyone.\nCome alone, and we find you a partner.",
        entry_url="https://example.org/enter",
    )
    if approved:
        series.approve_series(season.secretary, notified)


def _farming_and_a_death(season: Season, today: dt.date) -> None:
    circle = [season.players[0]._replace(user_name=f"ring{n}", name=f"Madeup Ring {'ABCDEFGH'[n]}") for n in range(8)]
    for number in range(10):
        event = season.approved(f"Ring Pairs {number + 1}", today - (50 - number // 5) * DAY, boards=8)
        sent = season.send(event, data=season.table(_pairs(circle, number)))
        with clock.pretend(sent.sent_at):
            answer_as_organiser(season.person, sent, answers={one.key: "yes" for one in reassess(sent).open_questions})
        season.post(sent, "Checked.")
    look_for_signs()
    master = Player.objects.filter(standing__title__gt=1).order_by("standing__last_day", "standing__balance")[0]
    with clock.pretend(clock.now() - DAY / 2):
        record_death(season.secretary, master, day=today - DAY, reason="Made up: the family wrote to us.")


def _pairs(circle: list[DemoPlayer], number: int) -> list[list[DemoPlayer]]:
    """The circle's pairs in the order in which they finish one event. The last is always last, and so never earns."""
    pairs = [circle[start : start + 2] for start in range(0, len(circle), 2)]
    return [*pairs[number % 3 : 3], *pairs[: number % 3], pairs[3]]


def _queries(season: Season, today: dt.date) -> None:
    """A query of each kind."""
    details = "The Masterpoint Office (made up for the demo)\n1 Example Street\noffice@example.org"
    inbox.set_contact(season.secretary, Installation.get(), details=details)
    players = Player.objects.filter(shown(), died_on=None, accounts__organiser=season.organiser).order_by("pk")
    for (kind, text), player in zip(_LETTERS.items(), players, strict=False):
        _write(kind, text, player)
    twin = Account.objects.filter(player_ref="").earliest("pk")
    _write(Request.Kind.DUPLICATE, "The Ferry Pairs has me without my user name.", twin.player, other=twin.name)
    _entered_by_staff(season, today - 18 * DAY)
    newcomer = Account.objects.get(organiser=season.organiser, player_ref="postbag")
    _write(
        Request.Kind.MISSING,
        "I played in the Postbag Pairs, but your search does not find me.",
        None,
        about=newcomer.name,
    )
    _write(Request.Kind.OTHER, "When is the next year start?", None)


def _write(kind: str, text: str, player: Player | None, **more: str) -> None:
    written = {"kind": kind, "name": "Demo Visitor", "email": "visitor@example.org", "text": f"Made up: {text}"}
    inbox.send_query(f"demo-{kind}", player, **written, **more)


def _entered_by_staff(season: Season, day: dt.date) -> None:
    """An event and its result that came by e-mail in good time, and were entered only after the deadline."""
    staff, organiser = season.secretary, season.organiser
    start = dt.datetime.combine(day, dt.time(19), organiser.zone)
    times: dict[str, Any] = {"starts_at": start, "ends_at": start + 3 * HOUR, "arrived_at": start - 7 * DAY}
    entrants = season.ranking("pairs")
    entrants[-1][0] = entrants[-1][0]._replace(user_name="postbag", name="Demo Newcomer")
    with clock.pretend(clock.now() - HOUR):
        event = events.notify_event(staff, organiser, name="Postbag Pairs", kind="pairs", boards=18, **times)
        events.approve_event(staff, event)
        upload = examine(organiser, "made-up-result.csv", season.table(entrants), event, arrived_at=start + 2 * DAY)
        submit_result(staff, upload)


def _decisions_and_bans(season: Season, today: dt.date) -> None:
    """Some in force and some lifted, and a correction that carries some over."""
    staff, day = season.secretary, today - 8 * DAY
    field = [
        season.players[0]._replace(user_name=f"appeal{n}", name=f"Madeup Appellant {letter}")
        for n, letter in enumerate("ABCDEFGHIJKLMNOP")
    ]
    pairs = [field[start : start + 2] for start in range(0, len(field), 2)]
    event = season.approved("Appeals Pairs", day)
    assert event.ends_at

    def player(number: int) -> Player:
        return season.organiser.accounts.get(player_ref=field[number].user_name).player

    def ban(number: int) -> Ban:
        bans.ban_player(staff, player(number), first_day=day, last_day=day + 30 * DAY, reason=REASON)
        return Ban.objects.latest("pk")

    with clock.pretend(event.ends_at + HOUR):
        said = Choices(Stated(boards=20), edits=(Edit(Verb.FILL_IN, 2, 1),))
        upload = examine(season.organiser, "made-up-result.csv", season.table(pairs), event, said)
        posted = season.post(submit_result(season.person, upload).submission, "Twenty boards were played.")
    with clock.pretend(event.ends_at + 2 * DAY):
        corrections.disqualify_entrant(staff, posted, entrant=0, reason="Made up: they saw the hands beforehand.")
        corrections.disqualify_entrant(
            staff, event.submissions.posted().get(), entrant=1, reason="Made up: so did they."
        )
        ban(12)
        mistaken = ban(10)
    with clock.pretend(event.ends_at + 3 * DAY):
        corrections.lift_decision(staff, event, decision=event.decisions.latest("pk"), reason="Made up: they appealed.")
        bans.lift_ban(staff, player(10), ban=mistaken, reason="Made up: it was the wrong player")
        players.set_hidden(staff, player(15), hidden=True, reason="Made up: they asked, before they had earned")
    pairs[2:4] = pairs[3:1:-1]
    event.refresh_from_db()
    season.send(event, 4 * DAY, season.table(pairs))
