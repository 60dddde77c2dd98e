import pytest
import requests

pytestmark = pytest.mark.xdist_group("faults")

EXPORT = "/admin/registry/mail/export.csv"


def test_behind_nginx_a_csv_that_fails_after_its_first_bytes_is_a_failed_download(servers):
    add = "INSERT INTO registry_mail (key, recipients, subject, body, secret, chosen, created_at, sent_at)"
    # PostgreSQL holds this time and Python cannot, so the export fails only when it reads the row.
    servers.sql(f"{add} VALUES ('unreadable', '[]', 'Last row', '', false, false, now(), 'infinity')")
    try:
        with pytest.raises(requests.HTTPError, match="500"):
            servers.secretary.get(EXPORT)
        # Only a long list is sent as it is made.
        servers.sql(
            f"{add} SELECT 'unreadable' || n, '[]', '', '', false, false, now(), now() FROM generate_series(1, 10000) n"
        )
        with pytest.raises(requests.exceptions.ChunkedEncodingError):
            servers.secretary.get(EXPORT)
        servers.sql("DELETE FROM registry_mail WHERE key LIKE 'unreadable_%'")
        servers.sql("UPDATE registry_mail SET sent_at = now() WHERE key = 'unreadable'")
        assert "Last row" in servers.secretary.get(EXPORT).text
    finally:
        servers.sql("DELETE FROM registry_mail WHERE key LIKE 'unreadable%'")
