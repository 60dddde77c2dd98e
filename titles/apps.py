from importlib import import_module

from django.apps import AppConfig


class TitlesConfig(AppConfig):
    name = "titles"

    def ready(self) -> None:
        import_module("titles.jobs")  # registers its jobs
