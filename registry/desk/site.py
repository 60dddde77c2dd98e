"""The desk as a whole: its addresses, its menu and its home page."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from allauth.mfa.utils import is_mfa_enabled
from django.contrib import admin, messages
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import URLPattern, URLResolver, include, path, reverse
from django.utils.text import slugify
from django.views.i18n import JavaScriptCatalog

from registry.desk import exports, first_steps, inbox
from registry.desk.first_steps import FirstStep
from registry.desk.inbox import Place, Queue
from registry.models import Installation, Organiser
from registry.models.people import Power
from registry.web import manual
from registry.web.access import powers


@dataclass(frozen=True)
class Notice:
    """A sentence on the home page, with a link."""

    text: str
    link: str = ""
    url: str = ""
    in_digest: bool = True
    level: str = "warning"  # an "error" stands at the top of the page, without a link


HomeItem = Queue | Notice | FirstStep


SECTIONS = ("Work", "Organisers", "Players", "Publishing", "Years and rules", "Wizard", "System")
# Sections that have one entry, with its text, except for staff who see nothing else.
ONE_ENTRY = {"Wizard": "Wizard master points"}


class MenuLink(NamedTuple):
    text: str
    url: str
    current: bool


def _entries(pages: Sequence[Any]) -> dict[tuple[str, str], list[Any]]:
    """The pages behind each entry of the menu, by its section and text. It opens the first, and the rest are tabs."""
    by_model, found = {page.model: page for page in pages}, dict[tuple[str, str], list[Any]]()
    shared = ONE_ENTRY if len({page.section for page in pages}) > 1 else {}
    for page in sorted(pages, key=lambda page: (page.folded_into is not None, page.order)):
        host = by_model[page.folded_into] if page.folded_into else page
        if host.section:  # a page without one is reached from others
            found.setdefault((host.section, shared.get(host.section, host.list_title)), []).append(page)
    return found


def _open_page(pages: Sequence[Any], request: HttpRequest) -> Any:
    """The page that a request belongs to, if any. Of two whose addresses both begin its path, it is the longer."""
    path = vars(request).get("menu_path", request.path)
    begun = [(len(url), page) for page in pages for url in (page.list_url(), page.own_url()) if path.startswith(url)]
    return max(begun, key=lambda pair: pair[0])[1] if begun else None


def _menu(pages: Sequence[Any], shown: Any) -> list[dict[str, Any]]:
    links: dict[str, list[MenuLink]] = {name: [] for name in SECTIONS}
    for (section, text), behind in _entries(pages).items():
        links[section].append(MenuLink(text, behind[0].list_url(), shown in behind))
    return [{"name": name, "links": found} for name, found in links.items() if found]


def _tabs(pages: Sequence[Any], shown: Any) -> list[MenuLink]:
    behind = next((behind for behind in _entries(pages).values() if shown in behind), [])
    return [MenuLink(page.list_title, page.list_url(), page is shown) for page in behind]


def _queues(items: Sequence[HomeItem], allowed: frozenset[Power]) -> list[Queue]:
    """What someone with these powers can decide. One who may only look is shown it all."""
    queues = sorted((item for item in items if isinstance(item, Queue)), key=lambda queue: queue.order)
    if allowed <= {Power.SEE, Power.SEE_WIZARD}:
        return queues
    if Power.GOVERN not in allowed:
        queues = [
            replace(queue, waiting=queue.records.exclude(queue.secretary_only)) if queue.secretary_only else queue
            for queue in queues
        ]
    return [queue for queue in queues if queue.power in allowed]


def folder(model: Any) -> str:
    """The part of the desk's addresses that names a model."""
    return f"{model._meta.app_label}/{model._meta.model_name}/"


class Desk(admin.AdminSite):
    """Django's admin site, with our pages and powers."""

    site_header = site_title = "Secretary's desk"

    def __init__(self, name: str = "admin") -> None:
        super().__init__(name)
        self.disable_action("delete_selected")
        self.empty_value_display = "–"

    def get_urls(self) -> list[URLPattern | URLResolver]:
        """The desk's addresses, without the stock pages that edit, delete or sign in."""
        urls: list[URLPattern | URLResolver] = [
            path("", self.admin_view(self.index), name="index"),
            path("inbox/<int:since>/<slug:kind>/<number:pk>/", self.admin_view(self.go_on), name="inbox"),
            path("exports/<uuid:key>/", self.admin_view(exports.follow), name="export"),
            path("exports/<uuid:key>/file", self.admin_view(exports.download), name="export-file"),
            path("first-steps/", self.admin_view(first_steps.page), {"site": self}, name="first_steps"),
            path("help/<path:page>/", self.admin_view(self.help_view), name="help"),
            path("login/", self.login, name="login"),
            path(
                "jsi18n/", self.admin_view(JavaScriptCatalog.as_view(packages=["django.contrib.admin"])), name="jsi18n"
            ),
        ]
        pages: list[Any] = list(self._registry.values())
        for page in pages:
            urls.append(path(folder(page.model), include(page.urls)))
            if page.folded_into:
                address = f"{folder(page.folded_into)}{slugify(page.list_title)}/"
                urls.append(path(address, self.admin_view(page.changelist_view), name=page.url_name("list")))
        return urls

    def admin_view(self, view: Any, cacheable: bool = False) -> Any:
        def guarded(request: HttpRequest, **kwargs: Any) -> Any:
            if not request.user.is_authenticated:
                return redirect_to_login(request.get_full_path())
            if not self.has_permission(request):
                raise PermissionDenied
            if Installation.get().require_codes and not is_mfa_enabled(request.user, ["totp"]):
                messages.info(request, "Staff must sign in with a code. Please set that up first.")
                return redirect("mfa_activate_totp")
            return inner(request, **kwargs)

        inner = super().admin_view(view, cacheable)
        return guarded

    def login(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        return redirect_to_login(request.GET.get("next") or reverse("admin:index"))

    def _pages(self, allowed: frozenset[Power]) -> list[Any]:
        return [page for page in self._registry.values() if page.sees in allowed]  # type: ignore[attr-defined]

    def get_app_list(self, request: HttpRequest, app_label: str | None = None) -> list[Any]:
        """The menu, by the secretary's tasks rather than by Django's apps."""
        pages = self._pages(powers(request))
        return _menu(pages, _open_page(pages, request))

    def tabs(self, request: HttpRequest, page: Any) -> list[MenuLink]:
        return _tabs(self._pages(powers(request)), page)

    def each_context(self, request: HttpRequest) -> dict[str, Any]:
        allowed = powers(request)
        page = _open_page(self._pages(allowed), request)
        topic = page.help if page else "secretary" if Power.SEE in allowed else "wizard"
        return super().each_context(request) | {"may_act": Power.APPROVE in allowed, "help": topic}

    def help_view(self, request: HttpRequest, page: str) -> HttpResponse:
        pages = manual.STAFF_PAGES if Power.SEE in powers(request) else manual.WIZARD_PAGES
        return render(request, "desk/help.html", self.each_context(request) | pages.context(page))

    def _home_items(self, allowed: frozenset[Power]) -> list[HomeItem]:
        return [item for page in self._pages(allowed) for item in page.on_home()]

    def home(self, allowed: frozenset[Power]) -> dict[str, Any]:
        items = self._home_items(allowed)
        return {
            "queues": [queue for queue in _queues(items, allowed) if queue.count],
            "notices": sorted((item for item in items if isinstance(item, Notice)), key=lambda n: not n.in_digest),
            "first_steps": first_steps.on_home(items) if Power.GOVERN in allowed else None,
        }

    def go_on(self, request: HttpRequest, **place: Any) -> HttpResponse:
        allowed = powers(request)
        return inbox.go_on(request, _queues(self._home_items(allowed), allowed), Place(**place))

    def index(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> Any:
        context = {**self.each_context(request), "title": "What needs you", **self.home(powers(request))}
        context |= inbox.listed(request, context["queues"])
        return render(request, "desk/home.html", context | {"organisers": Organiser.objects.order_by("name")})
