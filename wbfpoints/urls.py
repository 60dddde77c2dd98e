from django.contrib import admin
from django.urls import include, path, register_converter
from django.urls.converters import IntConverter
from django.views.generic import TemplateView

from registry.organisers.applications import apply
from registry.web import errors, languages
from registry.web.errors import API_PATH
from titles.reports.pages import own_report
from titles.rosters.pages import roster
from wbfpoints.api import api
from wbfpoints.health import deep_health, healthz


class NumberConverter(IntConverter):
    """A key that every database can compare: longer numbers are simply not found."""

    regex = "[0-9]{1,15}"


register_converter(NumberConverter, "number")

urlpatterns = [
    path("", include("titles.urls")),
    path("apply/", apply, name="apply"),
    path("robots.txt", TemplateView.as_view(template_name="robots.txt", content_type="text/plain"), name="robots"),
    path("healthz", healthz, name="healthz"),
    path("healthz/deep", deep_health, name="deep-health"),
    path("language/<slug:code>/", languages.switch, name="language"),
    path("", include("registry.signin.urls")),
    path("wizard/", include("titles.wizard.public")),
    path("organiser/roster/", roster, name="roster"),
    path("organiser/report/", own_report, name="own-report"),
    path("organiser/report.xlsx", own_report, {"download": True}, name="own-report-xlsx"),
    path("organiser/", include("wbfpoints.portal_urls")),
    path(API_PATH, api.urls),
    path("admin/", admin.site.urls),
]

handler400 = errors.bad_request
handler403 = errors.forbidden
handler404 = errors.not_found
handler500 = errors.server_error
