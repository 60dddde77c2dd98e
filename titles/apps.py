from django.apps import AppConfig


class TitlesConfig(AppConfig):
    name = "titles"

    def ready(self) -> None:
        # Each registers its jobs or receivers.
        from titles.farming import signs, withdrawals  # noqa: F401
        from titles.privacy import erasure  # noqa: F401
        from titles.results import trusted  # noqa: F401
        from titles.standings import (
            feed,  # noqa: F401
        )
        from titles.years import jobs  # noqa: F401
