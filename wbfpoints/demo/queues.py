"""The last few weeks of the demo, which leave something waiting in each queue."""

import datetime as dt

from registry.core import clock
from registry.events import series
from registry.intake.decisions import Choices
from registry.intake.upload import examine
from registry.organisers import applications
from registry.organisers import services as organisers
from registry.scoring.ranking import Kind, Stated
from titles.results import submitting as results
from wbfpoints.demo.season import DAY, Season


def fill_queues(seasons: list[Season], today: dt.date) -> None:
    aurora, harbour, prairie = seasons
    _corrected(aurora, today - 29 * DAY)
    _without_an_id(harbour, today - 27 * DAY)
    _with_a_question(prairie, today - 6 * DAY)
    prairie.send(prairie.approved(prairie.notify("Harvest Swiss Pairs", today - 24 * DAY)), after=20 * DAY)
    harbour.approved(harbour.notify("Reef Sunday Teams", today - 21 * DAY, "teams", 24))
    returned = aurora.send(aurora.approved(aurora.notify("Amber Individual", today - 9 * DAY, "individual", 12)))
    with clock.pretend(returned.sent_at + DAY):
        results.return_result(aurora.secretary, returned, reason="Two players have swapped places. Please check.")
    for season in seasons:
        season.send(season.approved(season.notify("Midweek Pairs", today - 3 * DAY)))
        season.approved(season.notify("Evening Pairs", today - 2 * DAY, boards=12))
        season.approved(season.notify("Weekend Teams", today + 6 * DAY, "teams", 32))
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
    results.submit_result(harbour.person, examine(harbour.organiser, "made-up-result.csv", data, None, Choices(stated)))


def _corrected(season: Season, day: dt.date) -> None:
    """One correction that is posted, and one that waits."""
    event, entrants = season.approved(season.notify("Vistula Cup", day)), season.ranking("pairs")
    season.post(season.send(event, data=season.table(entrants)))
    entrants[:2] = entrants[1::-1]
    season.post(season.send(event, 3 * DAY, season.table(entrants)), "A score on board 7 was entered the wrong way.")
    entrants[2:4] = entrants[3:1:-1]
    season.send(event, 10 * DAY, season.table(entrants))


def _without_an_id(season: Season, day: dt.date) -> None:
    entrants = season.ranking("pairs")
    entrants[0][0] = entrants[0][0]._replace(user_name="")
    season.post(season.send(season.approved(season.notify("Ferry Pairs", day)), data=season.table(entrants)))


def _with_a_question(season: Season, day: dt.date) -> None:
    entrants = season.ranking("pairs")
    entrants[1][0] = entrants[1][0]._replace(name=f"{entrants[1][0].name} (on probation)")
    season.send(season.approved(season.notify("Silo Pairs", day)), data=season.table(entrants))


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
    )
    if approved:
        series.approve_series(season.secretary, notified)
