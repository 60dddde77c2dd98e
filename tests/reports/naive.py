"""The report worked out slowly: figures from the stored rankings, and titles from a replay of every single day."""

from collections import Counter, defaultdict

from registry.models import Account, Player, Submission
from registry.scoring.members import account_key
from registry.scoring.ranking import Role, awards
from tests.support.world import DAY
from titles.models import Nation
from titles.reports.figures import NO_COUNTRY, NO_RECORD, NO_ZONE, Counted, Figures
from titles.rules.replay import Title
from titles.standings import histories
from titles.standings.schemes import applied_year_starts


def counted(span, organiser=None):
    accounts = {(one.organiser_id, one.key): one.player for one in Account.objects.select_related("player")}
    zones = {NO_COUNTRY: NO_COUNTRY, NO_RECORD: NO_RECORD} | dict(Nation.objects.values_list("code", "zone"))
    groups = [defaultdict(list) for _ in Counted._fields]
    for result in Submission.objects.filter(status="posted").select_related("event"):
        by = result.event.organiser_id
        if span.first <= result.end_date <= span.last and organiser in (None, by):
            for member, _, points in awards(result.placings):
                if member.role in (Role.PLAYER, Role.COUNTED):
                    player = accounts.get((by, account_key(member)))
                    country = player.country if hasattr(player, "standing") else NO_RECORD
                    keys = ("", by, result.end_date.replace(day=1), country, zones.get(country, NO_ZONE))
                    for group, key in zip(groups, keys, strict=True):
                        group[key].append((result.pk, player or (by, account_key(member)), points))
    whole, *parts = ({key: _figures(seats) for key, seats in group.items()} for group in groups)
    return Counted(whole.get("", Figures()), *parts)


def _figures(seats):
    results, players, points = zip(*seats, strict=True)
    return Figures(len(set(results)), len(set(players)), len({who for _, who, won in seats if won}), sum(points))


def each_day(span):
    players, starts = list(Player.objects.values_list("pk", flat=True)), applied_year_starts()
    days = [span.first + n * DAY for n in range(-1, span.days)]
    return {
        day: {p: one.position for p, one in histories.replayed(players, starts, day).items() if one.position}
        for day in days
    }


def titles(span, positions):
    changes = []
    for day in (span.first + n * DAY for n in range(span.days)):
        for player, now in positions[day].items():
            then = positions[day - DAY].get(player)
            had = then.title if then else Title.NONE
            if had == Title.WOTP and now.wotp_on in (None, day):
                changes.append((day, player, Title.WOTP, "Lost"))
            for title, won_on in zip(Title.__members__.values(), (None, *now[3:6]), strict=True):
                if won_on == day and had <= title:
                    changes.append((day, player, title, "Won"))
    return sorted(changes), Counter(now.title for now in positions[span.last].values() if now.title)
