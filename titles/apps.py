from django.apps import AppConfig


class TitlesConfig(AppConfig):
    name = "titles"

    def ready(self) -> None:
        # Each registers its jobs or receivers.
        from titles.desk import long_act_jobs  # noqa: F401
        from titles.farming import signs, withdrawals  # noqa: F401
        from titles.privacy import traces  # noqa: F401
        from titles.services import jobs, trusted  # noqa: F401
        from titles.standings import feed  # noqa: F401
