from collections.abc import Iterator

from registry.desk.acts import Act
from registry.desk.cells import link_to
from registry.desk.pages import Page
from registry.models import Installation, Token
from registry.organisers import tokens


class TokenPage(Page[Token]):
    folded_into = Installation
    order = 4
    about = "Keys with which programs use the API. Removing a person revokes theirs."
    list_display = ("__str__", "owner", "organiser", "used_at", "revoked_at")
    list_select_related = ("owner__organiser",)
    acts = [
        Act(
            slug="revoke",
            label="Revoke the token",
            service=tokens.revoke_token,
            done="The token is revoked.",
            offered=lambda token: token.revoked_at is None,
            tone="danger",
        )
    ]

    def organiser(self, token: Token) -> object:
        return token.owner.organiser

    def facts(self, row: Token) -> Iterator[tuple[str, object]]:
        yield from (("Owner", link_to(row.owner)), ("Organiser", row.owner.organiser))
        yield from (("Created", row.created_at), ("Last used", row.used_at), ("Revoked", row.revoked_at))
