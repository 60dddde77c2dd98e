from importlib import import_module
from pkgutil import iter_modules

from django.contrib import admin
from django.urls import include, path, register_converter

from registry.api.problems import API_PATH
from registry.web import errors
from registry.web.converters import NumberConverter
from titles.desk.installation import InstallationPage
from wbfpoints.api import api
from wbfpoints.desk_backup import BACKUP

register_converter(NumberConverter, "number")

# Each module of these packages adds its pages to the desk.
for package in map(import_module, ("registry.desk", "titles.desk", "titles.wizard.desk")):
    for module in iter_modules(package.__path__, f"{package.__name__}."):
        import_module(module.name)

InstallationPage.acts = [BACKUP, *InstallationPage.acts]

urlpatterns = [
    path("", include("titles.public.urls")),
    path("", include("registry.web.urls")),
    path("", include("registry.signin.urls")),
    path("wizard/", include("titles.wizard.public.urls")),
    path("organiser/", include("registry.portal.urls")),
    path(API_PATH, api.urls),
    path("admin/", admin.site.urls),
]

handler400 = errors.bad_request
handler403 = errors.forbidden
handler404 = errors.not_found
handler500 = errors.server_error
