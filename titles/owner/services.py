"""Changes the owner's names and pictures."""

from contextlib import suppress
from hashlib import blake2b

from django.db.models import ProtectedError

from registry.core import clock
from registry.core.changes import Actor, change, log
from registry.models import Installation, Picture

NAMES = ("site_name", "issuer", "signatory", "office")


@change
def set_owner(
    actor: Actor, site: Installation, *, logo: bytes | None = None, signature: bytes | None = None, **names: str
) -> None:
    """Sets any of the `NAMES`. A picture is a PNG from `pictures.py`: an empty one removes it, and None keeps it."""
    before, issued_by = site.owner_values(), site.issuer or site.english_name
    for field, name in names.items():
        setattr(site, field, name)
    for field, png in (("logo", logo), ("signature", signature)):
        if png is not None:
            setattr(site, field, _stored(png) if png else None)
    if (site.issuer or site.english_name) != issued_by:
        site.issuer_since = clock.today()
    changed = [field for field, value in site.owner_values().items() if value != before[field]]
    if not changed:
        return
    site.save(update_fields=[*changed, "issuer_since"])
    for picture in Picture.objects.only("key"):
        with suppress(ProtectedError):  # the site or an edition uses it
            picture.delete()
    log(actor, "installation.owner", site, f"Changed {', '.join(_worded(site, field) for field in changed)}")


def _stored(png: bytes) -> Picture:
    return Picture.objects.get_or_create(key=blake2b(png, digest_size=16).hexdigest(), defaults={"png": png})[0]


def _worded(site: Installation, field: str) -> str:
    """One change, for the log. It does not name the signatory, who may ask to be erased."""
    label = "the " + str(getattr(site._meta.get_field(field), "verbose_name", "")).removeprefix("the ")
    if not (value := getattr(site, field)):
        return f"{label} to none"
    return f"{label} to “{value}”" if field in ("site_name", "issuer") else label
