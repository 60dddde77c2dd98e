"""The owner's names and pictures, as a PDF takes them."""

from typing import NamedTuple

from registry.models.owner import Owner


class Letterhead(NamedTuple):
    """Each part is empty unless the owner has set it. The pictures are PNGs."""

    site_name: str = ""
    issuer: str = ""
    signatory: str = ""
    office: str = ""
    logo: bytes = b""
    signature: bytes = b""


NO_LETTERHEAD = Letterhead()


def letterhead_of(owner: Owner) -> Letterhead:
    logo, signature = (bytes(picture.png) if picture else b"" for picture in (owner.logo, owner.signature))
    return Letterhead(owner.site_name, owner.issuer, owner.signatory, owner.office, logo, signature)
