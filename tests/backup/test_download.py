import pytest

from registry.core import originals
from registry.core.refusal import Refusal

PAGE = "/admin/registry/installation/"


def download(client):
    return b"".join(client.post(f"{PAGE}1/backup/").streaming_content)


def test_a_missing_upload_shows_at_the_desk_until_a_backup_is_whole(world):
    client, path = world.client(world.secretary), originals.path_of(world.post().original.sha256)
    data = path.read_bytes()
    path.unlink()
    download(client)
    assert f"{path.name} was missing" in client.get(PAGE).text
    assert "latest backup" in client.get("/admin/").text
    path.write_bytes(data)
    download(client)
    assert "latest backup" not in client.get("/admin/").text


def test_a_download_that_breaks_off_says_why_at_the_desk(world):
    client, path = world.client(world.secretary), originals.path_of(world.post().original.sha256)
    path.unlink()
    path.mkdir()
    with pytest.raises(Refusal):
        download(client)
    assert "cannot be read" in client.get(PAGE).text
