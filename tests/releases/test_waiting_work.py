"""A long act that still waits at an upgrade, which no recorded release holds."""


def upgrade():
    """Runs in an empty installation."""
    from django.contrib.auth.models import User
    from django.core.management import call_command
    from django.db import connection
    from django.db.migrations.executor import MigrationExecutor

    from registry.core import clock, jobs
    from registry.models import Job
    from registry.scoring.packing import digest
    from titles.models import YearStart

    executor = MigrationExecutor(connection)
    before = [key for key in executor.loader.graph.leaf_nodes() if key[0] not in ("titles", "wizard")]
    apps = executor.migrate([*before, ("titles", "0008_balance_counts")]).apps
    user, now = User.objects.create_superuser("secretary"), clock.now()
    typed = {"day": ["2040-08-01"], "confirm": [""], "previewed": [digest(("day", "2040-08-01"))]}
    for state in ("waiting", "dropped"):
        job = Job.objects.create(kind="long-act", key=state, arguments={"pk": state}, created_at=now, due_at=now)
        sent = {"page": "titles.yearstart", "slug": "enter", "data": typed, "confirmed": True}
        apps.get_model("titles", "LongAct").objects.create(job_id=job.pk, user_id=user.pk, state=state, **sent)

    call_command("migrate", verbosity=0)
    for job in Job.objects.all():
        jobs.run(job.pk)
    assert list(Job.objects.order_by("pk").values_list("status", flat=True)) == ["done", "refused"]
    print(YearStart.objects.get().date)


def test_a_confirmed_act_that_waits_is_carried_out_after_the_upgrade(installation):
    assert installation.python(f"from {__name__} import upgrade; upgrade()").strip().endswith("2040-08-01")
