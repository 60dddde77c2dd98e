"""Which days an organiser's sanction covers."""

import datetime as dt

from django.db.models import Exists, OuterRef, Q

from registry.models import Organiser, Sanction, Suspension
from registry.scoring.dates import spelt

NEW = 0  # the key of an organiser that a bulk load has yet to create


class SanctionHistory:
    """An organiser's sanctions and suspensions, read once, to say how it stood on any day."""

    def __init__(self, organiser: Organiser) -> None:
        self.organiser = organiser
        self.sanctions = list(organiser.sanctions.all())
        self.suspensions = list(organiser.suspensions.all())

    def state(self, day: dt.date) -> str:
        """How the organiser stood on a day: "sanctioned", "suspended", "revoked" or "not sanctioned"."""
        spanning = [s for s in self.sanctions if s.first_day <= day <= (s.last_day or day)]
        if not spanning:
            return "not sanctioned"
        if all(s.revoked_from and s.revoked_from <= day for s in spanning):
            return "revoked"
        if any(s.first_day <= day < (s.lifted_from or dt.date.max) for s in self.suspensions):
            return "suspended"
        return "sanctioned"

    def gap(self, day: dt.date) -> str:
        """Why an event cannot end on `day`; empty if it can."""
        state = self.state(day)
        if state == "sanctioned":
            return ""
        why = "" if state == "not sanctioned" else f" (it is {state} on that day)"
        return f"{self.organiser} has no sanction on {spelt(day)}{why}. The sanction must cover the event's end date."

    def can_stretch(self, day: dt.date) -> bool:
        """Whether a bulk load may extend the sanction to `day`: the organiser is new, or a load sanctioned it."""
        from_import = self.organiser.pk == NEW or any(sanction.from_import for sanction in self.sanctions)
        return from_import and not self.suspensions and self.state(day) == "not sanctioned"


def under_sanction() -> Q:
    """Events whose end date has the `state` "sanctioned", for lists. A property test holds the two equal."""
    day = OuterRef("end_date")
    begun = Q(organiser=OuterRef("organiser"), first_day__lte=day)
    running = (Q(last_day=None) | Q(last_day__gte=day)) & (Q(revoked_from=None) | Q(revoked_from__gt=day))
    suspended = Suspension.objects.filter(begun, Q(lifted_from=None) | Q(lifted_from__gt=day))
    return Q(Exists(Sanction.objects.filter(begun, running)), ~Exists(suspended))
