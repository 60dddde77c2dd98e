"""The kinds of request that no recorded release holds, through the migration that joins them with the queries."""

import datetime as dt


def upgrade():
    """Runs in an empty installation."""
    from django.core.management import call_command
    from django.db import connection
    from django.db.migrations.executor import MigrationExecutor

    from registry.models import Request
    from titles.inbox.services import send_query

    before = [("registry", "0026_no_stored_obstacle_words")]
    apps, now = MigrationExecutor(connection).migrate(before).apps, dt.datetime(2026, 6, 1, tzinfo=dt.UTC)

    def add(model, **columns):
        return apps.get_model("registry", model).objects.create(**columns).pk

    club = add("organiser", code="ONE", name="One", time_zone="UTC")
    for ref in ("Éa", "old"):
        player = add("player", name=ref)
        own = {"player_id": player, "home_id": player}
        account = add("account", organiser_id=club, key=f"={ref.lower()}", player_ref=ref, **own)
    add("formerid", account_id=account, key="=older", until=now.date())
    asked = [("link", "=old", "Éa"), ("rename", "=older", "Éa"), ("erase", "", ""), ("hide", "=x", "")]
    for kind, key, wanted in asked:
        add("request", organiser_id=club, kind=kind, key=key, wanted=wanted, reason=kind, received_at=now)
    for number, about in ((1, None), (6, player)):
        add("query", pk=number, kind="other", player_id=about, text=f"Letter {number}", received_at=now)

    call_command("migrate", verbosity=0)
    send_query("", kind="other", text="Later")
    columns = ("pk", "text", "account__player_ref", "new_account__player_ref", "erased")
    assert list(Request.objects.order_by("pk").values_list(*columns)) == [
        (1, "link", "old", "Éa", False),
        (2, "rename", "old", None, False),
        (3, "erase", None, None, True),
        (4, "hide", None, None, False),
        (5, "Letter 1", None, None, False),
        (10, "Letter 6", "old", None, False),
        (11, "Later", None, None, False),
    ]
    print(*Request.objects.order_by("pk")[3:], sep=", ")


def test_requests_keep_their_ids_and_queries_their_numbers(installation):
    told = installation.python(f"from {__name__} import upgrade; upgrade()")
    assert told.strip().endswith("Request 4, Query 1, Query 6, Query 11")
