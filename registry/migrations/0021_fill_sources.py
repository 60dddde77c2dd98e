"""Turns the two dates that stood for a roster and for the secretary into sources, and roster lines into accounts."""

import datetime as dt
import logging
from collections import defaultdict
from importlib import import_module
from typing import Any

from django.db import migrations
from django.db.models import Exists, F, Max, OuterRef, Q, Subquery
from django.db.models.functions import Coalesce

_earlier = import_module("registry.migrations.0017_fill_seats_and_decisions")
chunks, index_words, name_key, FROM_ROSTER = (
    _earlier.chunks,
    _earlier.index_words,
    _earlier.name_key,
    _earlier.FROM_ROSTER,
)

progress = logging.getLogger("wbfpoints.upgrade").info

SEEN, RESULT, ROSTER, SECRETARY = range(4)


def give_sources(apps: Any) -> None:
    players, accounts = (apps.get_model("registry", name).objects for name in ("Player", "Account"))
    home = players.filter(pk=OuterRef("home"))
    for detail in ("name", "country"):
        day, source, text = f"{detail}_from", f"{detail}_source", Subquery(home.values(detail))
        by_result = {detail: text, source: RESULT, day: Subquery(home.values(day))}
        accounts.filter(**{f"home__{day}__lt": FROM_ROSTER}).update(**by_result)
        accounts.filter(**{f"home__{day}": FROM_ROSTER}).update(**{detail: text, source: ROSTER})
        players.filter(**{day: dt.date.max}, erased=False).update(**{source: SECRETARY})
    accounts.filter(home__country_from=None).exclude(home__country="").update(country=Subquery(home.values("country")))
    # Under the secretary's name an account has kept its own, but not where that came from.
    edited = accounts.filter(home__name_from=dt.date.max).exclude(name="")
    entries = apps.get_model("titles", "Entry").objects.filter(account=OuterRef("pk"), submission__status="posted")
    last_paid = Subquery(entries.values("account").annotate(day=Max("counts_from")).values("day"))
    edited.filter(Q(cut_off__isnull=False) | Exists(entries)).update(
        name_source=RESULT, name_from=Coalesce(last_paid, "cut_off")
    )
    lines = apps.get_model("registry", "RosterLine").objects
    listed = lines.filter(organiser=OuterRef("organiser"), key=OuterRef("key"), name=OuterRef("name"))
    edited.filter(Exists(listed)).update(name_source=ROSTER, name_from=None)


def open_accounts(apps: Any) -> None:
    """For those whom only a roster names."""
    player, account, word, line = (
        apps.get_model("registry", name) for name in ("Player", "Account", "NameWord", "RosterLine")
    )
    known = account.objects.filter(organiser=OuterRef("organiser"), key=OuterRef("key"))
    for keys in chunks(list(line.objects.filter(~Exists(known)).order_by("pk").values_list("pk", flat=True))):
        lines = list(line.objects.filter(pk__in=keys).order_by("pk"))
        players = player.objects.bulk_create(
            player(name=one.name or one.player_ref, country=one.country) for one in lines
        )
        accounts, words = [], []
        for one, theirs in zip(lines, players, strict=True):
            given = {name: getattr(one, name) for name in ("organiser_id", "key", "player_ref", "name", "country")}
            sources = {f"{detail}_source": ROSTER if given[detail] else SEEN for detail in ("name", "country")}
            accounts.append(account(**given, **sources, name_key=name_key(one.name), player=theirs, home=theirs))
            words += [word(word=text, player=theirs) for text in index_words(one.name, one.player_ref)]
        account.objects.bulk_create(accounts)
        word.objects.bulk_create(words)


def keep_spellings_from_the_public(apps: Any) -> None:
    """The words that a player has only from a name that once stood beside their id."""
    accounts, spellings, words = (
        apps.get_model("registry", name).objects for name in ("Account", "Spelling", "NameWord")
    )
    others = spellings.filter(account__isnull=False).exclude(name=F("account__name"))
    names: dict[int, set[str]] = defaultdict(set)
    for number, name in others.values_list("account__player", "name").iterator():
        names[number].add(name)
    for numbers in chunks(names):
        private = {number: {word for name in names[number] for word in index_words(name, "")} for number in numbers}
        theirs = accounts.filter(player__in=numbers).values_list("player", "player_ref", "name", "player__name")
        for number, player_ref, name, shown in theirs:
            private[number] -= index_words(name, player_ref) | index_words(shown, "")
        for number, found in private.items():
            if found:
                words.filter(player=number, word__in=found).update(public=False)


def fill(apps: Any, schema_editor: Any) -> None:
    if apps.get_model("registry", "Account").objects.exists():
        progress("Noting where each name and country came from.")
    give_sources(apps)
    open_accounts(apps)
    keep_spellings_from_the_public(apps)
    # Such a question is asked once the account without an id earns.
    entries = apps.get_model("titles", "Entry").objects.filter(account=OuterRef("account"))
    apps.get_model("registry", "Question").objects.filter(~Exists(entries), answer="open").delete()


class Migration(migrations.Migration):
    dependencies = [("registry", "0020_sources_and_platforms"), ("titles", "0001_initial")]
    operations = [migrations.RunPython(fill)]
