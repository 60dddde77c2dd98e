from django.apps import AppConfig


class WizardConfig(AppConfig):
    name = "titles.wizard"
    label = "wizard"

    def ready(self) -> None:
        from titles.wizard import jobs  # noqa: F401 - it registers its jobs
