"""Every address of the site, with the organisers' portal in full, since its pages come from several subjects."""

from django.contrib import admin
from django.urls import include, path, register_converter
from django.urls.converters import IntConverter
from django.views.generic import TemplateView

from registry.events import portal as events
from registry.organisers.applications import apply
from registry.web import errors, languages, manual, owner
from registry.web.errors import API_PATH
from titles.api_access import tokens
from titles.claims import portal as claims
from titles.reports.pages import own_report
from titles.results import portal as results
from titles.results import portal_parts
from titles.results import portal_upload as uploads
from titles.rosters.pages import roster
from wbfpoints.api import api
from wbfpoints.health import deep_health, healthz


class NumberConverter(IntConverter):
    """A key that every database can compare: longer numbers are simply not found."""

    regex = "[0-9]{1,15}"


register_converter(NumberConverter, "number")

portal = [
    path("", events.home, name="home"),
    path("events/", events.event_list, name="events"),
    path("events/new/", events.notify, name="notify"),
    path("events/table/", events.table_of_points, name="table"),
    path("events/<number:pk>/", events.event, name="event"),
    path("events/<number:pk>/cancel/", events.cancel, name="cancel"),
    path("events/<number:pk>/describe/", events.describe, {"shown": "event"}, name="describe"),
    path("events/<number:pk>/upload/", uploads.upload, name="upload-for"),
    path("events/<number:pk>/parts/", portal_parts.parts, name="parts"),
    path("events/<number:pk>/parts/<number:key>/", portal_parts.part, name="part"),
    path("events/<number:pk>/parts/<number:key>/original/", portal_parts.original, name="part-original"),
    path("events/<number:pk>/parts/files/<uuid:key>/", portal_parts.part_file, name="part-file"),
    path("events/<number:pk>/move/", events.move, name="move"),
    path("events/<number:pk>/move/withdraw/", events.withdraw_move, name="withdraw-move"),
    path("series/new/", events.notify_series, name="notify-series"),
    path("series/<number:pk>/", events.series_page, name="series"),
    path("series/<number:pk>/describe/", events.describe, {"shown": "series"}, name="describe-series"),
    path("series/<number:pk>/cancel/", events.cancel_series, name="cancel-series"),
    path("claims/", claims.claims, name="claims"),
    path("claims/<number:pk>/", claims.answer, name="answer-claim"),
    path("tokens/", tokens.token_list, name="tokens"),
    path("tokens/walk-through/", manual.show, {"page": "api"}, name="guide"),
    path("manual/<path:page>/", manual.show, name="manual"),
    path("tokens/<number:pk>/revoke/", tokens.revoke, name="revoke"),
    path("upload/", uploads.upload, name="upload"),
    path("upload/<uuid:pk>/", uploads.preview, name="preview"),
    path("upload/<uuid:pk>/entrants/<number:number>/", uploads.entrant, name="entrant"),
    path("uploads/<uuid:pk>/", uploads.batch, name="batch"),
    path("results/blank.csv", results.blank, name="blank"),
    path("results/<number:pk>/", results.result, name="result"),
    path("results/<number:pk>/answer/", results.answer, name="answer"),
    path("results/<number:pk>/original/", results.original, name="original"),
    path("results/<number:pk>/take-back/", results.take_back, name="take-back"),
    path("results/<number:pk>/withdraw/", results.withdraw, name="withdraw"),
]

urlpatterns = [
    path("", include("titles.urls")),
    path("me/", include("titles.me.urls")),
    path("apply/", apply, name="apply"),
    path("robots.txt", TemplateView.as_view(template_name="robots.txt", content_type="text/plain"), name="robots"),
    path("logo/<slug:key>.png", owner.logo, name="logo"),
    path("healthz", healthz, name="healthz"),
    path("healthz/deep", deep_health, name="deep-health"),
    path("language/<slug:code>/", languages.switch, name="language"),
    path("", include("registry.signin.urls")),
    path("wizard/", include("titles.wizard.public")),
    path("organiser/roster/", roster, name="roster"),
    path("organiser/report/", own_report, name="own-report"),
    path("organiser/report.xlsx", own_report, {"download": True}, name="own-report-xlsx"),
    path("organiser/", include((portal, "organiser"))),
    path(API_PATH, api.urls),
    path("admin/", admin.site.urls),
]

handler400 = errors.bad_request
handler403 = errors.forbidden
handler404 = errors.not_found
handler500 = errors.server_error
