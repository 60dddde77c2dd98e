"""The Django app for points and titles."""

from django.apps import AppConfig


class TitlesConfig(AppConfig):
    name = "titles"

    def ready(self) -> None:
        # Each registers its jobs.
        from titles.claims import services as claims  # noqa: F401
        from titles.editions import pdfs  # noqa: F401
        from titles.farming import signs, withdrawals  # noqa: F401
        from titles.loading import steps  # noqa: F401
        from titles.me import codes  # noqa: F401
        from titles.player_mail import sending  # noqa: F401
        from titles.privacy import erasure  # noqa: F401
        from titles.results import festivals, submitting  # noqa: F401
        from titles.years import services  # noqa: F401
