"""Writes lace.png, a tile of net with a rosette, whose alpha has the holes."""
import math
from pathlib import Path

from PIL import Image, ImageDraw

SIDE = 1024  # it is drawn this large, and then made smaller
CELLS = 12


def ring(draw: ImageDraw.ImageDraw, x: float, y: float, radius: float, width: int) -> None:
    draw.ellipse((x - radius, y - radius, x + radius, y + radius), 0, 255, width)


def main() -> None:
    alpha = Image.new("L", (SIDE, SIDE))
    draw = ImageDraw.Draw(alpha)
    for i in range(-CELLS, 2 * CELLS + 1):
        for slant in (-1, 1):
            start = i * SIDE / CELLS
            draw.line((start - slant * SIDE, -SIDE, start + 2 * slant * SIDE, 2 * SIDE), 255, 14)
    for x, y, size in [(0.5, 0.5, 1), *[(x, y, 0.5) for x in (0, 1) for y in (0, 1)]]:
        for petal in range(8):
            turn = petal * math.tau / 8
            ring(draw, SIDE * (x + 0.23 * size * math.cos(turn)),
                 SIDE * (y + 0.23 * size * math.sin(turn)), 0.12 * size * SIDE, int(84 * size))
        ring(draw, SIDE * x, SIDE * y, 0.13 * size * SIDE, int(60 * size))
    lace = Image.merge("LA", (Image.new("L", alpha.size, 255), alpha))
    lace.reduce(4).save(Path(__file__).with_name("lace.png"), optimize=True)


if __name__ == "__main__":
    main()
