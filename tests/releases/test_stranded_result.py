from pathlib import Path

from tests.releases.test_data import unpack
from tests.support.page_text import unbroken


def recalculate():
    """Runs in the upgraded installation."""
    from django.contrib.auth.models import User
    from django.test import Client

    from tests.support.commands import call
    from tests.support.desk import DeskForm

    desk = Client(HTTP_HOST="localhost")
    desk.force_login(User.objects.get(email="secretary@example.org"), "django.contrib.auth.backends.ModelBackend")
    assert "” of 15 May 2026. <a" in unbroken(desk.get("/admin/").text)
    assert ",ONE:t1,18.00," in call("standings")[0]
    DeskForm(desk, "/admin/registry/rulechange/recalculate/").carry_out(reason="Left behind")
    assert ",ONE:t1,20.00," in call("standings")[0]
    assert "left behind" not in desk.get("/admin/").text
    call("verify")


def test_the_desk_names_it_and_recalculates_it(prepared):
    """The target's tables are later than the backup's, so the restore drops them."""
    unpack(Path(__file__).parent / "2", "sqlite", prepared.folder / "old")
    prepared.run("restore", "old/backup.zip")
    prepared.python(f"from {__name__} import recalculate; recalculate()")
