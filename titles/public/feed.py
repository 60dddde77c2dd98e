import datetime as dt
import html

from django.conf import settings
from django.contrib.syndication.views import Feed
from django.urls import reverse, reverse_lazy
from django.utils.feedgenerator import Atom1Feed
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from registry.models import Player
from registry.scoring.dates import spelt
from titles.public.lists import Row, newest


class NewTitles(Feed):  # type: ignore[type-arg]
    feed_type = Atom1Feed
    title = gettext_lazy("On-Line Bridge Points: new titles")
    author_name = gettext_lazy("On-Line Bridge Points")
    link = reverse_lazy("new-titles")

    def items(self) -> list[Row]:
        return newest()[:50]

    def item_title(self, row: Row) -> str:
        return f"{row.name}: {row.title.full_name}"

    def item_description(self, row: Row) -> str:
        # Atom's summary is HTML, while its title is text.
        words = {"name": row.name, "title": row.title.name, "day": spelt(self.item_updateddate(row))}
        if row.title_since in Player(pk=row.player).cut_offs:
            return html.escape(_("%(name)s has held the title %(title)s since %(day)s or earlier.") % words)
        return html.escape(_("%(name)s won the title %(title)s on %(day)s.") % words)

    def item_link(self, row: Row) -> str:
        return reverse("statement", args=[row.player])

    def item_guid(self, row: Row) -> str:
        return f"{settings.SITE_URL}{self.item_link(row)}#{row.title.name}-{row.title_since}"

    def item_updateddate(self, row: Row) -> dt.datetime:
        return dt.datetime.combine(row.title_since or dt.date.min, dt.time(), dt.UTC)
