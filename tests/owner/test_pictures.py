from io import BytesIO
from random import Random

import pytest
from PIL import Image, ImageDraw, PngImagePlugin

from registry.core.refusal import Refusal
from tests.support.owner import logo, photographed_signature, saved
from titles.owner import pictures


def opened(png):
    return Image.open(BytesIO(png), formats=["PNG"])


def test_a_photograph_is_turned_upright_and_loses_its_metadata():
    photo, exif = Image.new("RGB", (80, 40), "blue"), Image.Exif()
    photo.paste("red", (0, 0, 40, 40))
    exif[0x0112], exif[0x013B] = 6, "A private name"
    stored = opened(pictures.logo(saved(photo, "JPEG", exif=exif, comment="A private note") + b"<script>"))
    assert (stored.size, stored.info) == ((40, 80), {})
    assert stored.getpixel((20, 10))[0] > 240


def test_damaged_metadata_is_refused_in_plain_words():
    exif = Image.Exif()
    exif[0x0112], exif[0x013B] = 6, "Words"
    photo = saved(Image.new("RGB", (8, 8)), "JPEG", exif=exif)
    with pytest.raises(Refusal, match="damaged"):
        pictures.logo(photo.replace(b"\x01\x3b\x00\x02", b"\x01\x1a\x00\x02"))  # words, as the resolution


def test_transparency_is_kept_and_what_lay_under_it_is_not():
    picture, notes = Image.new("RGBA", (200, 200), (1, 2, 3, 0)), PngImagePlugin.PngInfo()
    ImageDraw.Draw(picture).ellipse((50, 50, 149, 99), "red")
    notes.add_text("Author", "A private name")
    stored = opened(png := pictures.logo(saved(picture, pnginfo=notes)))
    assert (stored.size, stored.getpixel((0, 0)), stored.getpixel((50, 25))) == ((100, 50), (0,) * 4, (255, 0, 0, 255))
    assert b"private" not in png


@pytest.mark.parametrize(
    ("mode", "colour", "kind"),
    [("I;16", 0x8000, "PNG"), ("CMYK", (0, 0, 0, 127), "JPEG"), ("L", 128, "GIF"), ("RGB", "grey", "WEBP")],
)
def test_each_kind_of_picture_keeps_its_tone(mode, colour, kind):
    stored = opened(pictures.logo(saved(Image.new(mode, (20, 20), colour), kind)))
    assert stored.getpixel((9, 9)) == pytest.approx((128, 128, 128, 255), abs=2)


def test_a_stored_picture_is_bounded_in_pixels_and_bytes():
    assert opened(pictures.logo(saved(logo(2000, 200)))).size == (800, 80)
    noise = Image.frombytes("RGB", (500, 500), Random(1).randbytes(750_000))
    assert len(pictures.logo(saved(noise))) <= 300_000


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: b'<?xml version="1.0"?><svg xmlns="http://www.w3.org/2000/svg"/>', "an SVG"),
        (lambda: b"%PDF-1.7", "a PDF"),
        (lambda: b"Dear secretary", "not a picture"),
        (lambda: saved(logo())[:150], "cut short"),
        (lambda: saved(Image.new("1", (6000, 5000))), "over 25 million pixels"),
        (lambda: saved(logo(colour="white")), "would not show"),
    ],
)
def test_what_cannot_be_used_is_refused_with_its_cause(make, words):
    with pytest.raises(Refusal, match=words):
        pictures.logo(make())


def test_a_photographed_signature_loses_its_paper_its_shadow_and_a_speck():
    photo = photographed_signature(2)
    ImageDraw.Draw(photo).rectangle((30, 30, 31, 31), "black")
    ink = opened(pictures.signature(saved(photo, "JPEG"))).getchannel("A")
    assert ink.size == pytest.approx((440, 124), abs=25)
    assert ink.histogram()[0] > 0.7 * ink.width * ink.height
    assert ink.crop((ink.width - 50, 0, *ink.size)).getextrema() == (0, 255)
    with pytest.raises(Refusal, match="No signature"):
        pictures.signature(saved(photo.crop((0, 400, 800, 600)), "JPEG"))
