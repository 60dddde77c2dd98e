from importlib import import_module

from django.apps import AppConfig


class WiringConfig(AppConfig):
    name = "wbfpoints"

    def ready(self) -> None:
        import_module("wbfpoints.celery")
