"""Made-up cases for the secretary's letters: a death, someone who never earned, and farming."""

import datetime as dt

from registry.core import clock
from registry.intake.checklist import reassess
from registry.models import Player
from titles.farming.signs import look_for_signs
from titles.players.services import record_death
from titles.results.answers import answer_as_organiser
from wbfpoints.demo.people import DemoPlayer
from wbfpoints.demo.season import DAY, Season


def fill_letters(season: Season, today: dt.date) -> None:
    circle = [season.players[0]._replace(user_name=f"ring{n}", name=f"Madeup Ring {'ABCDEFGH'[n]}") for n in range(8)]
    for number in range(10):
        event = season.approved(season.notify(f"Ring Pairs {number + 1}", today - (50 - number // 5) * DAY, boards=8))
        sent = season.send(event, data=season.table(_pairs(circle, number)))
        with clock.pretend(sent.sent_at):
            answer_as_organiser(season.person, sent, answers={one.key: "yes" for one in reassess(sent).open_questions})
        season.post(sent, "Checked.")
    look_for_signs()
    master = Player.objects.filter(standing__title__gt=1).order_by("standing__last_day", "standing__balance")[0]
    with clock.pretend(clock.now() - DAY / 2):
        record_death(season.secretary, master, day=today - DAY, reason="Made up: the family wrote to us.")


def _pairs(circle: list[DemoPlayer], turn: int) -> list[list[DemoPlayer]]:
    """The last pair is always last, and so never earns."""
    pairs = [circle[start : start + 2] for start in range(0, len(circle), 2)]
    return [*pairs[turn % 3 : 3], *pairs[: turn % 3], pairs[3]]
