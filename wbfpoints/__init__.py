"""Wiring only: settings, URLs, the Celery app and the command line."""

__version__ = "3.0.0"
