"""A picture that takes the few calls with which the ornaments are drawn in a PDF. Lengths are in millimetres."""

from collections.abc import Sequence

from PIL import Image, ImageDraw

Point = tuple[float, float]


class Canvas:
    """Pillow leaves the edges of shapes jagged, so draw it larger than it is needed."""

    def __init__(self, width: float, height: float, pixels_a_millimetre: int, paper: tuple[int, ...]) -> None:
        self.w, self.h, self.scale = width, height, pixels_a_millimetre
        self.image = Image.new("RGB", (round(width * self.scale), round(height * self.scale)), paper)
        self.pen, self.fill, self.colour, self.weight = ImageDraw.Draw(self.image), paper, paper, 1

    def set_fill_color(self, *colour: int) -> None:
        self.fill = colour

    def set_draw_color(self, *colour: int) -> None:
        self.colour = colour

    def set_line_width(self, width: float) -> None:
        self.weight = round(width * self.scale)

    def polyline(self, points: Sequence[Point]) -> None:
        self.pen.line(self._pixels(points), self.colour, self.weight, joint="curve")

    def polygon(self, points: Sequence[Point], style: str = "D") -> None:
        """Its `style` is as in a PDF: D draws the outline, and F fills."""
        if "F" in style:
            self.pen.polygon(self._pixels(points), self.fill)
        if "D" in style:
            self.polyline([*points, *points[:2]])

    def line(self, x1: float, y1: float, x2: float, y2: float) -> None:
        self.polyline([(x1, y1), (x2, y2)])

    def rect(self, x: float, y: float, width: float, height: float, style: str = "D") -> None:
        self.polygon([(x, y), (x + width, y), (x + width, y + height), (x, y + height)], style)

    def circle(self, x: float, y: float, radius: float) -> None:
        self.pen.circle((x * self.scale, y * self.scale), radius * self.scale, None, self.colour, self.weight)

    def _pixels(self, points: Sequence[Point]) -> list[Point]:
        return [(x * self.scale, y * self.scale) for x, y in points]
