"""A made-up owner, with made-up pictures."""

import math
from io import BytesIO

from PIL import Image, ImageChops, ImageDraw

from registry.models import Installation
from titles.owner import pictures
from titles.owner.services import set_owner

NAMES = {"site_name": "Example Points", "issuer": "Made-up League", "signatory": "Sam Signer", "office": "Registrar"}


def saved(picture, kind="PNG", **options):
    picture.save(file := BytesIO(), kind, **options)
    return file.getvalue()


def logo(width=120, height=40, colour="#a3231b"):
    picture = Image.new("RGBA", (width, height))
    ImageDraw.Draw(picture).ellipse((0, 0, width - 1, height - 1), colour)
    return picture


def photographed_signature(scale=1):
    """A scrawl in the middle of yellowish paper, which a shadow darkens towards the right."""
    size = (400 * scale, 300 * scale)
    paper = Image.new("RGB", size, "#e0d4b4")
    loops = [
        (100 + step / 2 + 14 * math.cos(step / 6), 150 + (30 - step / 20) * math.sin(step / 6)) for step in range(400)
    ]
    ImageDraw.Draw(paper).line([(x * scale, y * scale) for x, y in loops], "#303878", 2 * scale, "curve")
    shadow = Image.linear_gradient("L").rotate(90).resize(size).point(lambda level: 255 - level // 2)
    return ImageChops.multiply(paper, shadow.convert("RGB"))


def give_owner(actor, **changes):
    drawn = {"logo": pictures.logo(saved(logo())), "signature": pictures.signature(saved(photographed_signature()))}
    set_owner(actor, Installation.get(), **NAMES | drawn | changes)
    return Installation.get()
