"""Triggers on the action log. A change writes to it last, so they catch one with its work done but not committed."""

from contextlib import contextmanager

from tests.support.installation import wait_for


@contextmanager
def _trigger(site, when, on_postgres, on_sqlite):
    head = f"CREATE TRIGGER trap BEFORE INSERT ON registry_action FOR EACH ROW WHEN ({when})"
    if site.postgres:
        body = f"BEGIN {on_postgres}; RETURN NEW; END"
        site.sql(f"CREATE OR REPLACE FUNCTION trap() RETURNS trigger LANGUAGE plpgsql AS $$ {body} $$")
    site.sql(f"{head} EXECUTE FUNCTION trap()" if site.postgres else f"{head} BEGIN {on_sqlite}; END")
    yield
    site.sql("DROP TRIGGER trap ON registry_action" if site.postgres else "DROP TRIGGER trap")


def failing(site, verb):
    return _trigger(site, f"NEW.verb = '{verb}'", "RAISE 'out of order'", "SELECT RAISE(ABORT, 'out of order')")


def out_of_room(site, what):
    """With PostgreSQL's own code for a full disk."""
    return _trigger(site, f"NEW.what LIKE '{what}'", "RAISE disk_full", None)


@contextmanager
def stalled(site, verb, what="%"):
    """Gives a function that waits until a process is caught, and returns that process's name.

    PostgreSQL lets it go on afterwards. On SQLite it must be killed.
    """
    trap = _stalled_on_postgres if site.postgres else _stalled_on_sqlite
    with trap(site, f"NEW.verb = '{verb}' AND NEW.what LIKE '{what}'") as caught:
        yield lambda: wait_for(caught, f"a process to reach {verb}", 60)


@contextmanager
def _stalled_on_postgres(site, when):
    waiting = "SELECT application_name FROM pg_locks JOIN pg_stat_activity USING (pid) WHERE objid = 7 AND NOT granted"
    with _trigger(site, when, "PERFORM pg_advisory_xact_lock(7)", None), site.holding("SELECT pg_advisory_lock(7)"):
        yield lambda: next((name for (name,) in site.sql(waiting)), None)


@contextmanager
def _stalled_on_sqlite(site, when):
    """The trigger overfills the page cache, which shows in the size of the write-ahead log, then counts for ever."""
    log = site.data / "wbfpoints.sqlite3-wal"
    site.sql("CREATE TABLE ballast (bytes)")
    site.sql("CREATE VIEW endless AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT i FROM n")
    wait_for(lambda: site.sql("PRAGMA wal_checkpoint(TRUNCATE)")[0][0] == 0, "an empty write-ahead log")
    with _trigger(site, when, None, "INSERT INTO ballast VALUES (zeroblob(50000000)); SELECT count(*) FROM endless"):
        yield lambda: log.exists() and log.stat().st_size > 12_000_000 and "web"
    assert site.sql("SELECT count(*) FROM ballast") == [(0,)]
    site.sql("DROP TABLE ballast")
    site.sql("DROP VIEW endless")
