"""Numbers, dates and links as the pages write them, in the reader's language. Loaded in every template."""

import datetime as dt
import re
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Any
from urllib.parse import urlencode
from uuid import uuid4

from django import template
from django.conf import settings
from django.contrib.humanize.templatetags import humanize
from django.core.paginator import Page
from django.urls import reverse
from django.utils.formats import date_format, get_format, localize
from django.utils.html import escape, format_html
from django.utils.safestring import mark_safe
from django.utils.translation import get_language, pgettext
from django.utils.translation import gettext as _

from registry.core.nations import nation
from registry.scoring.points import POINT
from registry.web.languages import is_translated
from registry.web.owner import owner_for_page

register = template.Library()
register.filter(nation)

# The first place, and any other. Django's own would make the 21st "21er".
_ORDINALS = {"es": ("{}.º", "{}.º"), "fr": ("{}er", "{}e"), "zh-hans": ("第{}名", "第{}名")}
_THREE_DECIMALS = re.compile(r"\.\d{3}(?!\d)")


def localised(number: str) -> str:
    """A number that is written as in English, with the reader's separators."""
    language = get_language()
    if language == "es":  # in Mexico, 3,375 would be thousands; 3,3750 cannot be
        number = _THREE_DECIMALS.sub(r"\g<0>0", number)
    return number.translate(_separators(language))


@cache
def _separators(language: str) -> dict[int, str]:
    marks = get_format("THOUSAND_SEPARATOR", language), get_format("DECIMAL_SEPARATOR", language)
    return dict(zip(b",.", marks, strict=True))


def _two_decimals(hundredths: int) -> str:
    whole, part = divmod(abs(hundredths), POINT)
    return f"{'−' if hundredths < 0 else ''}{whole:,}.{part:02}"


@register.filter
def balance(hundredths: int) -> str:
    return localised(_two_decimals(hundredths))


@register.filter
def points(hundredths: int) -> str:
    return localised(_two_decimals(hundredths).removesuffix(".00"))


@register.filter
def signed(hundredths: int) -> str:
    return ("+" if hundredths > 0 else "") + balance(hundredths)


@register.filter
def count(number: int) -> str:
    return localised(f"{number:,}")


@register.filter
def whole_points(hundredths: int) -> int:
    """The whole points in an amount, for choosing a plural: in French, 1.50 points are still singular."""
    return abs(hundredths) // POINT


@register.filter
def ordinal(place: int) -> str:
    return _ordinal(place, get_language())


@lru_cache(maxsize=1024)  # Django's took a tenth of a long statement's time
def _ordinal(place: int, language: str) -> str:
    forms = _ORDINALS.get(language)
    return forms[place != 1].format(place) if forms else str(humanize.ordinal(place))


@register.filter
def short_date(day: dt.date | None) -> str:
    """A day as the filter `date` writes it, for long lists."""
    return _short_date(day, get_language()) if day else ""


@lru_cache(maxsize=4096)
def _short_date(day: dt.date, language: str) -> str:
    return date_format(day)


@register.filter(expects_localtime=True)
def long_date(day: dt.date) -> str:
    return date_format(day, "FIRST_OF_MONTH_FORMAT" if day.day == 1 else "LONG_DATE_FORMAT")


@register.filter
def translated(english: str) -> str:
    """Translates words from code that knows nothing of Django, such as a title's name."""
    return _(english) if english else ""


@register.filter
def full_stop(sentence: str) -> str:
    return _("%(sentence)s.") % {"sentence": sentence}


@register.filter
def percent(number: int) -> str:
    return _("%(number)s%%") % {"number": number}


@register.filter
def listed(things: Iterable[object]) -> str:
    return pgettext("between the items of a list", ", ").join(str(localize(thing)) for thing in things)


@register.filter
def listed_points(table: Iterable[int]) -> str:
    return pgettext("between numbers that may have decimals", ", ").join(map(points, table))


def number_of(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'' if number == 1 else 's'}"


@register.simple_tag(takes_context=True)
def page_links(context: template.RequestContext, page: Page[Any], anchor: str = "") -> str:
    """Previous, the nearby numbers and Next. Each keeps the rest of the query, and opens its page at the `anchor`."""
    query = context.request.GET.copy()
    query.pop("page", None)
    start = escape(f"?{query.urlencode()}&page=" if query else "?page=")
    end, links = escape(f"#{anchor}") if anchor else "", []
    if page.has_previous():
        links.append(f'<a href="{start}{page.number - 1}{end}" rel="prev">{escape(_("Previous"))}</a>')
    for number in page.paginator.get_elided_page_range(page.number, on_each_side=1, on_ends=1):
        if not isinstance(number, int):
            links.append("<span>…</span>")
        elif number == page.number:
            links.append(f'<span aria-current="page">{number}</span>')
        else:
            links.append(f'<a href="{start}{number}{end}">{number}</a>')
    if page.has_next():
        links.append(f'<a href="{start}{page.number + 1}{end}" rel="next">{escape(_("Next"))}</a>')
    return mark_safe("\n".join(links))


@cache
def _address(name: str) -> str:
    return reverse(name)


@register.filter
def statement_url(number: int) -> str:
    """A player's address, for long lists: `reverse` takes as long as all the rest of a row."""
    return f"{_address('players')}{number}/"


@register.filter
def player_name(record: Any) -> str:
    """A listed player's name as a link, with their country for a narrow screen."""
    deceased = f' <span class="quiet">{escape(_("deceased"))}</span>' if record.deceased else ""
    link = f'<a href="{statement_url(record.player)}">{escape(record.name)}</a>'
    return mark_safe(f'{link}{deceased} <span class="quiet narrow-only">{escape(record.country)}</span>')


@register.filter
def country_link(code: str) -> str:
    """A country's name, as a link to its page."""
    return code and mark_safe(f'<a href="{_address("countries")}{escape(code)}/">{escape(nation(code))}</a>')


@register.simple_tag(takes_context=True)
def nav_link(context: template.Context, name: str, text: str) -> str:
    url, request = _address(name), context.get("request")
    here = mark_safe(' aria-current="page"') if request and request.path == url else ""
    return format_html('<a href="{}"{}>{}</a>', url, here, text)


@register.simple_tag
def help_link(url_name: str, topic: str) -> str:
    """Opens a page of the manual in a tab of its own, so that a half-filled form stays as it is."""
    page, mark, heading = topic.partition("#")
    return format_html(
        '<a class="help-link" href="{}" target="_blank">Help</a>', reverse(url_name, args=[page]) + mark + heading
    )


@register.simple_tag(takes_context=True)
def language_links(context: template.Context) -> list[tuple[str, str, str]]:
    """Each language's code, its name, and the link that comes back to this page in it."""
    request = context.get("request")
    if not request or not is_translated(request.path_info):
        return []
    back = urlencode({"next": request.get_full_path()})
    return [(code, name, f"{reverse('language', args=[code])}?{back}") for code, name in settings.LANGUAGES]


_RULE = '<div class="rule-{}"><dt>{}</dt><dd>{}</dd></div>'


@register.simple_block_tag
def regulation(content: str) -> str:
    return format_html(_RULE, "regulation", _("Regulation"), content)


@register.simple_block_tag
def ruling(content: str) -> str:
    return format_html(_RULE, "ruling", _("Ruling"), content)


@register.simple_tag(takes_context=True)
def site_owner(context: template.Context) -> object:
    return owner_for_page(context.get("installation"))


@register.simple_tag
def new_key() -> str:
    return uuid4().hex


@register.simple_tag(takes_context=True)
def acting_for(context: template.RequestContext) -> str:
    """The end of a link, which says for whom staff act, for an organiser's page that has no record to say so."""
    organiser = getattr(context.request, "acting_for", None)
    return f"?{urlencode({'for': organiser.code})}" if organiser else ""
