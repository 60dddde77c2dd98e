from typing import Any

from django.db import migrations

from registry.core import bulk
from registry.players.indexing import index_results, seats_of
from registry.scoring.awards import place_entrants
from registry.scoring.packing import unpack_ranking, unpack_scale
from registry.scoring.spelling import index_words


def index_every_result(apps: Any, schema_editor: Any) -> None:
    tables = [apps.get_model("registry", name) for name in ("Participant", "ParticipantWord", "Appearance")]
    versions = apps.get_model("registry", "Submission").objects.order_by("pk")
    for organiser in apps.get_model("registry", "Organiser").objects.values_list("pk", flat=True):
        for some in bulk.chunks(list(versions.filter(event__organiser=organiser).values_list("pk", flat=True)), 200):
            results = {}
            for pk, packed, scale in versions.filter(pk__in=some).values_list("pk", "packed_ranking", "packed_scale"):
                ranking = unpack_ranking(packed)
                results[pk] = seats_of(ranking, place_entrants(ranking.entrants, unpack_scale(scale)))
            index_results(organiser, results, tables)


def add_other_spellings(apps: Any, schema_editor: Any) -> None:
    word = apps.get_model("registry", "NameWord")
    accounts = apps.get_model("registry", "Account").objects.filter(player__erased=False)
    for some in bulk.chunks(list(accounts.values_list("pk", flat=True))):
        rows = accounts.filter(pk__in=some).values_list("player", "player_ref", "player__name", "name")
        found = {(text, player) for player, ref, *names in rows for name in names for text in index_words(name, ref)}
        word.objects.bulk_create([word(word=text, player_id=player) for text, player in found], ignore_conflicts=True)


class Migration(migrations.Migration):
    dependencies = [("registry", "0005_appearances")]
    operations = [
        migrations.RunPython(index_every_result, migrations.RunPython.noop),
        migrations.RunPython(add_other_spellings, migrations.RunPython.noop),
    ]
