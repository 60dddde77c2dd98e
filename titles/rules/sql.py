"""What the replay does at a year start, as SQL for everyone at once. A property test holds the two equal."""

from django.db.models import Q

from titles.rules.replay import TITLES, Title
from titles.rules.scheme import SMALLEST, Scheme

# The plus keeps SQLite off the index of balances, whose order is three times slower than the table's for everyone.
HAS_POINTS = "+balance > 0"
# For rows with the columns of a year's end, like `loses_wotp` and `wins_a_title`.
DROPS_TO_ZERO = Q(balance__gt=0, carried=0)
DECEASED = "SELECT id FROM registry_player WHERE died_on IS NOT NULL"


def carried(scheme: Scheme) -> str:
    """The SQL for `replay.depreciated`. Both databases divide whole numbers without a remainder."""
    reduced = f"(balance * {scheme.carried_percent} + 50) / 100"
    return f"CASE WHEN {reduced} >= {SMALLEST} THEN {reduced} ELSE 0 END"


def below_wotp(scheme: Scheme) -> str:
    return f"{carried(scheme)} < {scheme.wotp}"


def loses_wotp(scheme: Scheme) -> Q:
    return Q(title=Title.WOTP, carried__lt=scheme.wotp)


def wins_a_title(scheme: Scheme) -> Q:
    """A year's end that is enough for a higher title. The caller leaves out the deceased."""
    return Q(*(Q(title__lt=title, carried__gte=scheme.threshold(title)) for title in TITLES), _connector=Q.OR)


def reaches_unheld(scheme: Scheme) -> str:
    """A depreciated standing that is enough for a title that it lacks, as after a lowered threshold."""
    unheld = " OR ".join(f"({title.date_field} IS NULL AND balance >= {scheme.threshold(title)})" for title in TITLES)
    return f"balance >= {scheme.wotp} AND ({unheld})"


def balance_counts() -> str:
    return (
        f"SELECT balance, COUNT(*) FROM titles_standing WHERE balance >= {SMALLEST}"
        f" AND player_id NOT IN ({DECEASED}) GROUP BY balance"
    )
