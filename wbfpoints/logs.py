"""Logs without secrets: on standard error for commands, and on standard output for servers.

It is also gunicorn's configuration (`--config python:wbfpoints.logs`), since gunicorn logs before it loads the site.
"""

import logging.config
import os
import re
from typing import Any
from urllib.parse import unquote

from registry.core import disk

# docs/deploy/nginx.conf hides the same paths. A claim link is also quoted, in `?next=`, while its user signs in.
_TOKEN = re.compile(r"(/invitation/|/me/claim/|%2Fme%2Fclaim%2F|/me/mail/stop/|/password/reset/key/|\bwobp_)[\w-]+")
_URL_PASSWORD = re.compile(r"://[^:/\s]*:(\S+)@")


class WithoutSecrets(logging.Formatter):
    """Works on the finished text, so tracebacks and other people's messages are covered too."""

    def __init__(self) -> None:
        super().__init__("{asctime} {levelname} {name}: {message}", style="{")
        urls = " ".join(os.environ.get(name, "") for name in ("DATABASE_URL", "REDIS_URL", "EMAIL_URL"))
        passwords = _URL_PASSWORD.findall(urls)
        secrets = {*passwords, *map(unquote, passwords), os.environ.get("WBFPOINTS_SECRET_KEY", "")}
        self.secrets = sorted(filter(None, secrets), key=len, reverse=True)

    def format(self, record: logging.LogRecord) -> str:
        text = _TOKEN.sub(r"\1***", super().format(record))
        for secret in self.secrets:
            text = text.replace(secret, "***")
        return text

    def formatException(self, ei: Any) -> str:
        """The traceback, or one sentence for trouble with the disk, whose many tracebacks would bury the cause."""
        trouble = disk.trouble(ei[1])
        return trouble.value if trouble else super().formatException(ei)


def configuration(stream: str, level: str) -> dict[str, Any]:
    """The settings for `logging`. `level` is for jobs and for servers starting and stopping."""
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {"plain": {"()": WithoutSecrets}},
        "handlers": {
            "console": {"class": "logging.StreamHandler", "formatter": "plain", "stream": f"ext://sys.{stream}"}
        },
        "root": {"handlers": ["console"], "level": "WARNING"},
        "loggers": {
            "django": {"handlers": [], "level": "ERROR"},
            "waitress.queue": {"level": "ERROR"},
            "gunicorn.error": {"handlers": [], "level": "INFO", "propagate": True},
            "gunicorn.access": {"handlers": [], "level": "WARNING"},  # the proxy lists the requests
            **{name: {"level": level} for name in ("registry", "celery.apps", "celery.beat", "celery.worker.consumer")},
        },
    }


def to_standard_output(level: str) -> None:
    logging.config.dictConfig(configuration("stdout", level))


logconfig_dict = configuration("stdout", "INFO")
