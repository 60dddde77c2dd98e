"""Connects the desk's pages and Celery once Django has loaded the models."""

import gc

from django.apps import AppConfig


class WiringConfig(AppConfig):
    name = "wbfpoints"

    def ready(self) -> None:
        from wbfpoints import celery, desk, verification  # noqa: F401 - the default Celery app, and a job

        desk.register_pages()
        # What is loaded by now stays, so no collection of garbage need walk it, not even the one at exit.
        gc.freeze()
        # Under any server, as in a command: collecting more often takes a quarter of a large result's time.
        gc.set_threshold(20_000)
