"""Numbers and links as the pages write them. Loaded in every template."""

from collections.abc import Iterator
from typing import Any
from uuid import uuid4

from django import template
from django.contrib.humanize.templatetags.humanize import ordinal
from django.core.paginator import Page
from django.urls import reverse
from django.utils.html import escape, format_html
from django.utils.safestring import mark_safe
from django.utils.translation import gettext as _

from registry.scoring.points import POINT

register = template.Library()
register.filter(ordinal)


@register.filter
def balance(hundredths: int) -> str:
    whole, part = divmod(abs(hundredths), POINT)
    return f"{'−' if hundredths < 0 else ''}{whole:,}.{part:02}"


@register.filter
def points(hundredths: int) -> str:
    return balance(hundredths).removesuffix(".00")


@register.filter
def signed(hundredths: int) -> str:
    return ("+" if hundredths > 0 else "") + balance(hundredths)


@register.filter
def count(number: int) -> str:
    return f"{number:,}"


def number_of(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'' if number == 1 else 's'}"


@register.filter
def page_numbers(page: Page[Any]) -> Iterator[int | str]:
    return page.paginator.get_elided_page_range(page.number, on_each_side=1, on_ends=1)


@register.simple_tag(takes_context=True)
def page_links(context: template.RequestContext, page: Page[Any]) -> str:
    """Previous, the nearby numbers and Next, each with the rest of the query kept."""
    query = context.request.GET.copy()
    query.pop("page", None)
    start = escape(f"?{query.urlencode()}&page=" if query else "?page=")
    links = [f'<a href="{start}{page.number - 1}" rel="prev">{escape(_("Previous"))}</a>'] if page.number > 1 else []
    for number in page_numbers(page):
        if not isinstance(number, int):
            links.append("<span>…</span>")
        elif number == page.number:
            links.append(f'<span aria-current="page">{number}</span>')
        else:
            links.append(f'<a href="{start}{number}">{number}</a>')
    if page.has_next():
        links.append(f'<a href="{start}{page.number + 1}" rel="next">{escape(_("Next"))}</a>')
    return mark_safe("\n".join(links))


@register.simple_tag(takes_context=True)
def nav_link(context: template.Context, name: str, text: str) -> str:
    url, request = reverse(name), context.get("request")
    here = mark_safe(' aria-current="page"') if request and request.path == url else ""
    return format_html('<a href="{}"{}>{}</a>', url, here, text)


_RULE = '<div class="rule-{}"><dt>{}</dt><dd>{}</dd></div>'


@register.simple_block_tag
def regulation(content: str) -> str:
    return format_html(_RULE, "regulation", _("Regulation"), content)


@register.simple_block_tag
def ruling(content: str) -> str:
    return format_html(_RULE, "ruling", _("Ruling"), content)


@register.simple_tag
def new_key() -> str:
    return uuid4().hex
