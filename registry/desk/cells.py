"""Links and badges for the desk's lists and pages."""

from django.db import models
from django.urls import reverse
from django.utils.html import format_html


def desk_url(row: models.Model) -> str:
    return reverse(f"admin:{row._meta.app_label}_{row._meta.model_name}_change", args=[row.pk])


def link_to(row: models.Model, text: object = None) -> str:
    return format_html('<a href="{}">{}</a>', desk_url(row), row if text is None else text)


def badge(state: str, text: object) -> str:
    return format_html('<span class="state state-{}">{}</span>', state, text)
