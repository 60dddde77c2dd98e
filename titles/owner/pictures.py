"""Draws an uploaded picture afresh as a small PNG, so that nothing of the file but its pixels is kept."""

import struct
from io import BytesIO

from PIL import Image, ImageChops, ImageFilter, ImageMath, ImageOps, UnidentifiedImageError

from registry.core.refusal import Refusal

MOST_PIXELS = 25_000_000
MOST_STORED_BYTES = 300_000
LOGO_SIDE, SIGNATURE_SIDE = 800, 1000  # pixels: over 300 to the inch in print
_FORMATS = ("PNG", "JPEG", "WEBP", "GIF")
_WORKING_SIDE = 1600
_INK = (0x16, 0x22, 0x4A)
_GRAIN = 30  # of 255: what is less dark than this, against the paper around it, is paper
_TOO_LARGE = f"This picture has over {MOST_PIXELS // 10**6} million pixels. Please send a smaller copy."


def logo(data: bytes) -> bytes:
    """The logo, without its empty margin."""
    picture = _read(data)
    if not _on_white(picture).point(lambda grey: 255 * (grey < 245)).getbbox():
        raise Refusal("This picture is white or empty, so it would not show on paper. Please send a darker one.")
    return _png(picture.crop(picture.getbbox()), LOGO_SIDE)


def signature(data: bytes) -> bytes:
    """The strokes alone, in dark ink. A photograph's paper, with its tint and shadows, becomes transparent."""
    grey = _on_white(_read(data))
    # The paper as it would be without the pen: the strokes are closed over, and a shadow keeps its edge.
    small = grey.reduce(max(1, max(grey.size) // 200))
    paper = small.filter(ImageFilter.MaxFilter(11)).filter(ImageFilter.MinFilter(11))
    paper = paper.resize(grey.size, Image.Resampling.BILINEAR)
    # As a share of the paper's light, so that strokes in a shadow are as dark as the rest.
    darker, light = ImageChops.subtract(paper, grey), paper.point(lambda level: max(level, 100))
    ink = ImageMath.lambda_eval(lambda of: of["darker"] * 255 / of["light"], darker=darker, light=light).convert("L")
    darkest: int = max(level for level, pixels in enumerate(ink.histogram()) if pixels)
    if darkest < 1.5 * _GRAIN:
        raise Refusal("No signature can be made out in this picture. Please use a dark pen on plain white paper.")
    faint, full = max(_GRAIN, 0.2 * darkest), max(1.5 * _GRAIN, 0.6 * darkest)
    ink = ink.point(lambda level: round(255 * min(1, max(0, (level - faint) / (full - faint)))))
    picture = Image.new("RGB", ink.size, _INK)
    picture.putalpha(ink)
    return _png(picture.crop(_written_part(ink)), SIGNATURE_SIDE)


def _written_part(ink: Image.Image) -> tuple[int, int, int, int] | None:
    """The box around the strokes, which leaves out lone specks."""
    reach = max(ink.size) / 100
    strokes = ink.filter(ImageFilter.BoxBlur(reach)).point(lambda level: 255 * (level > 8))
    near = strokes.filter(ImageFilter.BoxBlur(3 * reach)).point(lambda level: 255 * (level > 0))
    return ImageChops.darker(ink, near).getbbox() or ink.getbbox()


def _read(data: bytes) -> Image.Image:
    """The picture, upright and in RGBA."""
    try:
        picture: Image.Image = Image.open(BytesIO(data), formats=_FORMATS)
        picture.draft(None, (_WORKING_SIDE, _WORKING_SIDE))  # a large JPEG is decoded at a fraction of its size
        if picture.width * picture.height > MOST_PIXELS:
            raise Refusal(_TOO_LARGE)
        ImageOps.exif_transpose(picture, in_place=True)
        if picture.mode == "I;16":  # a scanner's 16 bits, which `convert` would clip to white
            picture = picture.point(lambda level: level / 257)
        picture = picture.convert("RGBA")
    except UnidentifiedImageError:
        raise Refusal(f"{_what_it_is(data)} Please send a PNG, JPEG, WebP or GIF picture.") from None
    except Image.DecompressionBombError:
        raise Refusal(_TOO_LARGE) from None
    except (OSError, ValueError, SyntaxError, EOFError, TypeError, struct.error):  # the last two, for damaged EXIF
        raise Refusal("This picture is damaged or cut short. Please save it again, and send the new file.") from None
    picture.thumbnail((_WORKING_SIDE, _WORKING_SIDE))
    return picture


def _what_it_is(data: bytes) -> str:
    for sign, kind in ((b"%PDF", "a PDF"), (b"<svg", "an SVG drawing"), (b"ftyphei", "a phone's HEIC photograph")):
        if sign in data[:2000]:
            return f"This is {kind}, which cannot be used."
    return "This file is damaged, or is not a picture that can be used."


def _on_white(picture: Image.Image) -> Image.Image:
    return Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture).convert("L")


def _png(picture: Image.Image, side: int) -> bytes:
    picture.thumbnail((side, side), Image.Resampling.LANCZOS)
    # Through premultiplied alpha, which drops whatever lay under the transparent parts.
    pixels, file = picture.convert("RGBa").convert("RGBA").tobytes(), BytesIO()
    Image.frombytes("RGBA", picture.size, pixels).save(file, "PNG")
    return file.getvalue() if file.tell() <= MOST_STORED_BYTES else _png(picture, max(picture.size) * 3 // 4)
