from importlib import import_module

from django.apps import AppConfig


class WizardConfig(AppConfig):
    name = "titles.wizard"
    label = "wizard"

    def ready(self) -> None:
        import_module("titles.wizard.jobs")  # registers its jobs
