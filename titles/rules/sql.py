"""What the replay does at a year start, as SQL for everyone at once. A property test holds the two equal."""

from django.db.models import Q

from titles.rules.replay import Title
from titles.rules.scheme import in_force

# The plus keeps SQLite off the index of balances, whose order is three times slower than the table's for everyone.
HAS_POINTS = "+balance > 0"
# For rows with the columns of a year's end, like `loses_wotp`.
DROPS_TO_ZERO = Q(balance__gt=0, carried=0)
DECEASED = "SELECT id FROM registry_player WHERE died_on IS NOT NULL"


def carried() -> str:
    """`replay.depreciated`. Both databases divide whole numbers without a remainder."""
    reduced = f"(balance * {in_force().kept_percent} + 50) / 100"
    return f"CASE WHEN {reduced} >= {in_force().smallest} THEN {reduced} ELSE 0 END"


def below_wotp() -> str:
    return f"{carried()} < {Title.WOTP.threshold}"


def loses_wotp() -> Q:
    return Q(title=Title.WOTP, carried__lt=Title.WOTP.threshold)


def rungs() -> str:
    return (
        f"SELECT balance, COUNT(*) FROM titles_standing WHERE balance >= {in_force().smallest}"
        f" AND player_id NOT IN ({DECEASED}) GROUP BY balance"
    )
