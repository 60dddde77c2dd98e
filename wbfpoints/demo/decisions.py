"""Made-up decisions and bans, in force and lifted, and a correction that carries some over."""

import datetime as dt

from registry.core import clock
from registry.intake.decisions import Choices
from registry.intake.upload import examine
from registry.models import Ban, Player
from registry.scoring.mends import Edit, Verb
from registry.scoring.ranking import Stated
from titles.players import bans
from titles.players import services as players
from titles.results import corrections
from titles.results import submitting as results
from wbfpoints.demo.season import DAY, HOUR, Season


def fill_decisions(season: Season, today: dt.date) -> None:
    staff, day = season.secretary, today - 8 * DAY
    field = [
        season.players[0]._replace(user_name=f"appeal{n}", name=f"Madeup Appellant {letter}")
        for n, letter in enumerate("ABCDEFGHIJKLMNOP")
    ]
    pairs = [field[start : start + 2] for start in range(0, len(field), 2)]
    event = season.approved(season.notify("Appeals Pairs", day))
    assert event.ends_at

    def player(number: int) -> Player:
        return season.organiser.accounts.get(player_ref=field[number].user_name).player

    def ban(number: int) -> Ban:
        bans.ban_player(staff, player(number), first_day=day, last_day=day + 30 * DAY, reason="Made up for the demo")
        return Ban.objects.latest("pk")

    with clock.pretend(event.ends_at + HOUR):
        said = Choices(Stated(boards=20), edits=(Edit(Verb.FILL_IN, 2, 1),))
        upload = examine(season.organiser, "made-up-result.csv", season.table(pairs), event, said)
        posted = season.post(results.submit_result(season.person, upload).submission, "Twenty boards were played.")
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
