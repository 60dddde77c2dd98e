"""Each day, staff get what the desk's home page would tell them."""

from django.contrib import admin

from registry.core import clock, jobs
from registry.mail.outbox import write_mail
from registry.models import Person
from registry.models.people import Role, powers_of

jobs.daily("digest", "Tell staff what is waiting")


@jobs.job("digest", locked=False)
def send_digest() -> str:
    written = 0
    for role in set(Role) - {Role.ORGANISER, Role.AUDITOR}:
        staff = list(Person.objects.filter(role=role, user__is_active=True).values_list("user__email", flat=True))
        if not staff:
            continue
        home = admin.site.home(powers_of(role))  # type: ignore[attr-defined]
        queues = [queue for queue in home["queues"] if queue.count]
        notices = [notice for notice in home["notices"] if notice.in_digest]
        if queues or notices:
            context = {"queues": queues, "notices": notices}
            written += write_mail(f"digest:{role}:{clock.today()}", staff, "what needs you today", "digest", context)
    return f"Digests written: {written}."
