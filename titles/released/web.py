"""Stand-ins for retired names of the public pages."""

from titles.public.tables import PlayerTable


class HolderTable(PlayerTable):
    class Meta:
        exclude = ("rank", "title")
        attrs = {"class": "list holders"}
