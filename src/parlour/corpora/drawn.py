"""Generated scenes: coloured shapes on a grid, with their pictures."""

from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw

from .coco import Box

COLOURS = {"red": "#d62728", "green": "#2ca02c", "blue": "#1f5fd0", "yellow": "#f2c80f"}
SHAPES = ("circle", "square", "triangle")


@dataclass(frozen=True)
class Shape:
    colour: str
    row: int
    column: int
    is_large: bool
    box: Box


def draw_scene(rng: np.random.Generator, shapes: int, grid: int = 3) -> list[Shape]:
    """In reading order, each in a cell of its own."""
    scene = []
    for cell in sorted(rng.choice(grid * grid, shapes, replace=False).tolist()):
        (row, column), is_large = divmod(cell, grid), bool(rng.integers(2))
        size = 0.86 if is_large else 0.5
        left, top = (np.array([column, row]) + (1 - size) / 2 + rng.uniform(-0.04, 0.04, 2)) / grid
        box = Box(str(rng.choice(SHAPES)), left, top, size / grid, size / grid)
        scene.append(Shape(str(rng.choice(list(COLOURS))), row, column, is_large, box))
    return scene


def picture(scene: list[Shape], pixels: int = 96) -> Image.Image:
    image = Image.new("RGB", (pixels, pixels), "white")
    pen = ImageDraw.Draw(image)
    for shape in scene:
        box, fill = shape.box, COLOURS[shape.colour]
        left, top = box.left * pixels, box.top * pixels
        right, bottom = left + box.width * pixels, top + box.height * pixels
        if box.category == "triangle":
            pen.polygon([(left, bottom), (right, bottom), ((left + right) / 2, top)], fill)
        else:
            (pen.ellipse if box.category == "circle" else pen.rectangle)(
                (left, top, right, bottom), fill
            )
    return image
