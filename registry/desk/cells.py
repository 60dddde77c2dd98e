"""Finding and linking to the desk's pages, and badges for its lists."""

from typing import Any

from django.apps import apps
from django.contrib import admin
from django.db import models
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html


def page_of(label: str) -> Any:
    """The page that shows a model, such as "registry.player"."""
    return admin.site.get_model_admin(apps.get_model(label))


def show_in_menu(request: HttpRequest, path: str) -> None:
    """Has the menu mark the entry for `path` as open. A job's page belongs where the job was asked for."""
    vars(request)["menu_path"] = path


def desk_url(row: models.Model) -> str:
    return reverse(f"admin:{row._meta.app_label}_{row._meta.model_name}_change", args=[row.pk])


def link_to(row: models.Model, text: object = None) -> str:
    return format_html('<a href="{}">{}</a>', desk_url(row), row if text is None else text)


def badge(state: str, text: object) -> str:
    return format_html('<span class="state state-{}">{}</span>', state, text)
