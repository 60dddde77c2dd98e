import io

from django.core.management import CommandError, call_command


def call(*arguments):
    """Runs a command in the test's own database. Returns its output and its messages."""
    out, err = io.StringIO(), io.StringIO()
    try:
        call_command(*map(str, arguments), stdout=out, stderr=err)
    except CommandError as refusal:
        raise CommandError(f"{err.getvalue()}{refusal}") from None
    return out.getvalue(), err.getvalue()
