from importlib import import_module

from django.apps import AppConfig


class TitlesConfig(AppConfig):
    name = "titles"

    def ready(self) -> None:
        # Each registers its jobs or receivers.
        for module in ("titles.services.jobs", "titles.privacy.traces", "titles.services.trusted"):
            import_module(module)
