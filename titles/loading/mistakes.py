"""Between the two passes: what the whole load would come to, where that is probably a mistake. It only reads."""

from collections import Counter
from collections.abc import Collection, Iterator

from registry.core import bulk
from registry.models import Account, Organiser
from registry.scoring.dates import spelt
from registry.scoring.members import is_only_the_id
from registry.scoring.names import name_key
from registry.templatetags.words import listed
from titles.ledger.foresight import foresee_results
from titles.loading.checking import Checker
from titles.models import YearStart
from titles.rules.replay import Title
from titles.standings import previews
from titles.standings.effects import Effects, LostTitle, unwatched
from titles.standings.schemes import scheme_book
from titles.years.services import KNOWN_STARTS


def _foreseen(checker: Checker, keys: Collection[str]) -> Effects:
    """Right only for the accounts with these keys. Everyone's awards need not fit in memory."""
    batches = (
        [one._replace(lines=[line for line in one.lines if line[0] in keys]) for one in batch.events if not one.held]
        for batch in checker.batches()
    )
    postings = ((checker.records.organiser, results) for results in batches if results)
    with unwatched():
        return previews.foresee(lambda: foresee_results(postings))[0]


def lost_titles(checker: Checker) -> list[LostTitle]:
    """Only a correction can take one: more points never do."""
    if not checker.corrections:
        return []
    holders = checker.records.organiser.accounts.filter(player__standing__title__gte=Title.WOBM)
    keys = set(holders.values_list("key", flat=True))
    return _foreseen(checker, keys).lost_life_titles() if keys else []


def missing_year_starts(checker: Checker) -> Iterator[str]:
    """By the span of all its results, skipped ones too, so that an interrupted load gets the same answer again."""
    first_day, last_day = min(checker.days), max(checker.days)
    known = [day for day in KNOWN_STARTS if first_day < day <= last_day]
    if not known or YearStart.objects.filter(date__gt=first_day, date__lte=last_day).exists():
        return
    points: Counter[str] = Counter()
    for key, _, _, _, won, *_ in checker.lines():
        points[key] += won
    least = min(scheme.wotp for scheme in scheme_book().schemes)
    keys = {key for key in points if points[key] >= least}
    keys.update(checker.records.organiser.accounts.values_list("key", flat=True))
    if not keys:
        return
    effects = _foreseen(checker, keys)
    if winners := [effect for effect in effects.by_player.values() if effect.titles[1] > effect.titles[0]]:
        best = max(winners, key=lambda effect: effect.balances[1])
        yield (
            f"These results run from {spelt(first_day)} to {spelt(last_day)}, and no year start is entered in that "
            f"span, so their points would not be depreciated there. Players who would get a title: {len(winners):,}, "
            f"such as {effects.names[best.player_id]} ({best.titles[1].name}). A championship began on "
            f"{listed([day.isoformat() for day in known])}. Enter each year start first, with start_year, or give "
            "--no-year-starts to load without them."
        )


def mistyped_organiser(checker: Checker) -> Iterator[str]:
    if checker.organiser or not (others := Organiser.objects.in_bulk()):
        return
    paid: dict[str, set[str]] = {}
    for key, player_ref, name, *_ in checker.lines():
        paid.setdefault(key, set()).update(_names(name, player_ref))
    shared: Counter[int] = Counter()
    for keys in bulk.chunks(paid):
        accounts = Account.objects.filter(organiser__in=others, key__in=keys)
        for organiser, key, player_ref, name in accounts.values_list("organiser", "key", "player_ref", "name"):
            theirs = _names(name, player_ref)
            shared[organiser] += bool(theirs & paid[key] or not theirs or not paid[key])
    for organiser, count in shared.most_common(1):
        if 2 * count > len(paid):
            code = others[organiser].code
            yield (
                f"This would create the organiser {checker.request.code}, though {count:,} of the {len(paid):,} "
                f"players that it pays have the id and name of an account at {code}. Each would get a second record. "
                f"Give --organiser {code} if that is who you meant, or --new-organiser if this is another. "
                "If the two are on one platform, “Share a platform's ids” at the desk then joins those records."
            )


def _names(name: str, player_ref: str) -> set[str]:
    """Empty where there is only an id, which then decides alone."""
    return {name_key(name)} if name and not is_only_the_id(name, player_ref) else set()
