from importlib import import_module

from django.apps import AppConfig
from django.contrib.admin import apps as admin_apps


class RegistryConfig(AppConfig):
    name = "registry"
    default = True

    def ready(self) -> None:
        # Each registers its jobs or receivers.
        for module in (
            "services.drafts",
            "mail.decisions",
            "mail.digest",
            "mail.reminders",
            "signin.logging",
            "tuning",
        ):
            import_module(f"registry.{module}")


class DeskConfig(admin_apps.SimpleAdminConfig):
    """Without autodiscovery, so that no stock page can edit or delete past the services."""

    default = False
    default_site = "registry.desk.site.Desk"
