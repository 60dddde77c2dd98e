"""The data folder, the secret key and the database, from the environment."""

import os
import secrets
import tempfile
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import environ
from platformdirs import user_data_path


def data_folder() -> Path:
    folder = Path(os.environ.get("WBFPOINTS_DATA") or user_data_path("wbfpoints")).expanduser().absolute()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as fault:
        raise SystemExit(f"The data folder {folder} cannot be made: {fault.strerror}.") from None
    return folder


def secret_key(folder: Path) -> str:
    if given := os.environ.get("WBFPOINTS_SECRET_KEY"):
        return given
    path = folder / "secret_key"
    try:
        if not path.exists():
            _make_key(path)
    except OSError as fault:
        raise SystemExit(f"The data folder {folder} cannot be written to: {fault.strerror}.") from None
    try:
        return path.read_text().strip()
    except OSError as fault:
        raise SystemExit(f"The secret key {path} cannot be read: {fault.strerror}.") from None


def _make_key(path: Path) -> None:
    """Writes a new secret key. It is linked into place, so that processes that start together agree on one key."""
    descriptor, draft = tempfile.mkstemp(dir=path.parent)
    try:
        with os.fdopen(descriptor, "w") as file:
            file.write(secrets.token_urlsafe(50))
            file.flush()
            os.fsync(descriptor)
        try:
            os.link(draft, path)
        except FileExistsError:
            pass
        except OSError:  # a file system without links
            os.replace(draft, path)
    finally:
        Path(draft).unlink(missing_ok=True)


def _parsed(variable: str, parse: Callable[[str], dict[str, Any]]) -> dict[str, Any]:
    try:
        return parse(os.environ[variable])
    except ValueError:
        # The parser's own message can quote the password, which it has taken for the port.
        raise SystemExit(
            f"{variable} cannot be read. Check its port, and in its password write / as %2F, # as %23 and ? as %3F."
        ) from None


def database(folder: Path) -> dict[str, Any]:
    config: dict[str, Any] = (
        _parsed("DATABASE_URL", environ.Env.db_url_config)
        if os.environ.get("DATABASE_URL")
        else {"ENGINE": "django.db.backends.sqlite3", "NAME": str(folder / "wbfpoints.sqlite3")}
    )
    options = config.setdefault("OPTIONS", {})
    if config.get("ENGINE") == "django.db.backends.sqlite3":
        config["CONN_MAX_AGE"] = None
        options |= {
            # Writers queue for the lock at BEGIN instead of failing half-way.
            "transaction_mode": "IMMEDIATE",
            "timeout": 300,
            # Each savepoint has a name of its own, and would push a query that is still wanted out of the usual 128.
            "cached_statements": 2_000,
            # recursive_triggers: REPLACE would otherwise slip past the ledger's delete trigger.
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA recursive_triggers=ON;"
            "PRAGMA secure_delete=ON; PRAGMA cache_size=-32000",
        }
    elif config.get("ENGINE") == "django.db.backends.postgresql":
        if not find_spec("psycopg_pool"):
            raise SystemExit("PostgreSQL needs its driver: install this package with the extra [postgres].")
        config["CONN_HEALTH_CHECKS"] = True
        options.setdefault("connect_timeout", 5)
        options["pool"] = _pool()
    else:
        raise SystemExit("DATABASE_URL must start with postgres:// or sqlite://.")
    return config


def _pool() -> dict[str, Any]:
    """Options for a pool that is usable as soon as PostgreSQL is back from a restart."""
    import psycopg
    from django.db import connection
    from psycopg_pool import ConnectionPool

    class Connection(psycopg.Connection[Any]):
        @classmethod
        def connect(cls, *args: Any, **kwargs: Any) -> Any:
            # The default of 4 is for spinning disks, and had it read every player to look up a few hundred.
            opened = super().connect(*args, **kwargs)
            opened.execute("SET random_page_cost = 1.1")
            return opened

        def execute(self, query: Any, *args: Any, **kwargs: Any) -> Any:
            try:
                return super().execute(query, *args, **kwargs)
            except psycopg.OperationalError:
                # The empty query is the pool's health check. Left alone, the pool finds its dead connections one
                # by one, with a doubling pause after each, and six of them outlast a request's timeout.
                if query == "":
                    connection.pool.check()  # type: ignore[attr-defined]
                raise

    return {
        "min_size": 1,
        "max_size": 12,
        "timeout": 15,
        "connection_class": Connection,
        # Its pauses between attempts to connect would double to minutes, so they begin afresh every few seconds.
        "reconnect_timeout": 4,
        "reconnect_failed": ConnectionPool.check,
    }


def mail() -> dict[str, Any]:
    """Django's e-mail settings from EMAIL_URL; none without it."""
    url = os.environ.get("EMAIL_URL")
    if not url:
        return {}
    if not url.startswith(("smtp://", "smtp+tls://", "smtp+ssl://")):
        raise SystemExit("EMAIL_URL must start with smtp://, smtp+tls:// or smtp+ssl://.")
    config = _parsed("EMAIL_URL", environ.Env.email_url_config)
    usual_port = {"smtp": 25, "smtp+tls": 587, "smtp+ssl": 465}[url.partition(":")[0]]
    return config | {"EMAIL_PORT": config["EMAIL_PORT"] or usual_port}
