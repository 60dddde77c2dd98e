"""The app, and the admin site that is the desk."""

from django.apps import AppConfig
from django.contrib.admin import apps as admin_apps


class RegistryConfig(AppConfig):
    name = "registry"
    default = True

    def ready(self) -> None:
        # Each registers its jobs or receivers.
        from registry.core import ignoring_case
        from registry.events import reminders  # noqa: F401
        from registry.mail import summaries  # noqa: F401
        from registry.signin import adapters  # noqa: F401
        from registry.web import senders  # noqa: F401

        ignoring_case.register()


class DeskConfig(admin_apps.SimpleAdminConfig):
    """The admin without autodiscovery, so that no stock page can edit or delete past the services."""

    default = False
    default_site = "registry.desk.site.Desk"
