"""Generated scenes: coloured shapes on a grid, with their pictures."""

from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw

from .coco import Box

COLOURS = {"red": "#d62728", "green": "#2ca02c", "blue": "#1f5fd0", "yellow": "#f2c80f"}
SHAPES = ("circle", "square", "triangle")


@dataclass(frozen=True)
class Shape:
    """A coloured shape in a cell of the grid."""

    colour: str
    row: int
    column: int
    is_large: bool
    box: Box


def draw_scene(rng: np.random.Generator, shapes: int, grid: int = 3) -> list[Shape]:
    """Draw some shapes at random, each in a cell of its own, in reading order."""
    scene = []
    for cell in sorted(rng.choice(grid * grid, shapes, replace=False).tolist()):
        row, column = divmod(cell, grid)
        is_large = bool(rng.integers(2))
        size = 0.86 if is_large else 0.5
        left, top = (np.array([column, row]) + (1 - size) / 2 + rng.uniform(-0.04, 0.04, 2)) / grid
        box = Box(str(rng.choice(SHAPES)), left, top, size / grid, size / grid)
        scene.append(Shape(str(rng.choice(list(COLOURS))), row, column, is_large, box))
    return scene


def picture(scene: list[Shape], pixels: int = 96) -> Image.Image:
    """Paint a scene on white."""
    image = Image.new("RGB", (pixels, pixels), "white")
    pen = ImageDraw.Draw(image)
    for shape in scene:
        box = shape.box
        fill = COLOURS[shape.colour]
        if box.category == "triangle":
            pen.polygon(outline(box, pixels), fill)
        elif box.category == "circle":
            pen.ellipse(_edges(box, pixels), fill)
        else:
            pen.rectangle(_edges(box, pixels), fill)
    return image


def outline(box: Box, pixels: int) -> list[tuple[float, float]]:
    """Return a shape's polygon, in pixels."""
    left, top, right, bottom = _edges(box, pixels)
    if box.category == "circle":
        turns = np.exp(2j * np.pi * np.arange(16) / 16) * (right - left) / 2
        return [((left + right) / 2 + z.real, (top + bottom) / 2 + z.imag) for z in turns.tolist()]
    is_pointed = box.category == "triangle"
    above = [((left + right) / 2, top)] if is_pointed else [(right, top), (left, top)]
    return [(left, bottom), (right, bottom), *above]


def _edges(box: Box, pixels: int) -> tuple[float, float, float, float]:
    left = box.left * pixels
    top = box.top * pixels
    return left, top, left + box.width * pixels, top + box.height * pixels
