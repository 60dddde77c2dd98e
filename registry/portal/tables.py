import django_tables2 as tables
from django.utils.translation import gettext_lazy as _

from registry.web.tables import WIDE_ONLY, Table


class EventTable(Table):
    name = tables.Column(_("Event"), linkify=("organiser:event", [tables.A("pk")]))
    end_date = tables.TemplateColumn(
        template_name="parts/event_day.html",
        verbose_name=_("End date"),
    )
    kind = tables.Column(_("Kind"), attrs=WIDE_ONLY)
    last_day_on_time = tables.DateColumn(verbose_name=_("Result due by"), attrs=WIDE_ONLY)
    state = tables.TemplateColumn(template_name="parts/event_state.html", verbose_name=_("State"))
