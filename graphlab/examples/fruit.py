"""Paints 32 x 32 pictures of fruit.

Several pairs differ only in colour (apple and plum, lemon and lime, cherries and blueberries), so a model
that gets its channels in the wrong order, or on the wrong scale, visibly fails.
"""

import numpy as np

_COLOURS = {
    "apple": (205, 35, 40),
    "plum": (75, 50, 170),
    "orange": (245, 135, 25),
    "lemon": (240, 215, 45),
    "lime": (105, 185, 50),
    "banana": (240, 205, 65),
    "cherries": (180, 25, 45),
    "blueberries": (55, 70, 175),
}
CLASSES = tuple(_COLOURS)

_LEAF = np.array([55, 135, 50])
_STALK = np.array([90, 60, 30])
_PIXEL = 2 / 32
_ROWS, _COLUMNS = (np.mgrid[:32, :32] + 0.5) * _PIXEL - 1


class _Canvas:
    """A tablecloth, with coordinates that are randomly moved, turned and scaled. y points down."""

    def __init__(self, random: np.random.Generator) -> None:
        cloth = random.uniform(70, 230) + random.normal(0, 12, (3, 1, 1))
        self.pixels = cloth + random.normal(0, 14) * _ROWS + random.normal(0, 14) * _COLUMNS
        self.scale = random.uniform(0.75, 1.1)
        turn = random.uniform(-0.7, 0.7)
        across, down = _COLUMNS - random.uniform(-0.2, 0.2), _ROWS - random.uniform(-0.15, 0.2)
        self.x = (across * np.cos(turn) + down * np.sin(turn)) / self.scale * random.choice([-1, 1])
        self.y = (down * np.cos(turn) - across * np.sin(turn)) / self.scale

    def fill(self, distance: np.ndarray, colour: np.ndarray, light: np.ndarray | float = 1.0) -> None:
        """Paints where the distance to the outline is negative, with a smooth edge."""
        cover = np.clip(0.5 - distance * self.scale / _PIXEL, 0, 1)
        self.pixels += cover * (colour[:, None, None] * light - self.pixels)

    def ball(self, x: float, y: float, width: float, height: float, colour: np.ndarray) -> None:
        u, v = (self.x - x) / width, (self.y - y) / height
        from_lamp = (u + 0.35) ** 2 + (v + 0.4) ** 2
        light = 1.05 - 0.2 * from_lamp + 0.35 * np.exp(-12 * from_lamp)
        self.fill((np.hypot(u, v) - 1) * min(width, height), colour, light)

    def stalk(self, x: float, y: float, to_x: float, to_y: float) -> None:
        u, v, run, rise = self.x - x, self.y - y, to_x - x, to_y - y
        along = np.clip((u * run + v * rise) / (run**2 + rise**2), 0, 1)
        self.fill(np.hypot(u - along * run, v - along * rise) - 0.04, _STALK)


def paint(fruit: str, random: np.random.Generator) -> np.ndarray:
    """One picture: RGB, `[3, 32, 32]`, whole numbers from 0 to 255."""
    canvas = _Canvas(random)
    colour = np.array(_COLOURS[fruit]) + random.normal(0, 14, 3)
    if fruit in ("apple", "plum", "orange"):
        canvas.ball(0, 0.05, random.uniform(0.52, 0.62), random.uniform(0.52, 0.6), colour)
        canvas.stalk(0, -0.42, 0.05, -0.7)
        if random.random() < 0.7:
            canvas.ball(0.27, -0.64, 0.22, 0.1, _LEAF)
    elif fruit in ("lemon", "lime"):
        canvas.ball(0, 0, 0.78, 0.17, colour * 0.9)
        canvas.ball(0, 0, 0.64, random.uniform(0.4, 0.5), colour)
    elif fruit == "banana":
        outer, inner = np.hypot(canvas.x, canvas.y + 0.35), np.hypot(canvas.x, canvas.y + 0.85)
        canvas.fill(np.maximum(outer - 0.8, 0.92 - inner), colour, 1.5 - 0.8 * outer)
        canvas.stalk(0.7, -0.2, 0.8, -0.42)
    else:
        for x in (-0.33, 0.33):
            y = random.uniform(0.2, 0.42)
            canvas.stalk(x, y, 0.05, -0.6)
            canvas.ball(x, y, 0.29, 0.29, colour)
        if random.random() < 0.5:
            canvas.ball(0, -0.12, 0.27, 0.27, colour)
        canvas.ball(0.27, -0.6, 0.22, 0.1, _LEAF)
    exposed = canvas.pixels * random.uniform(0.75, 1.1) + random.normal(0, 4, canvas.pixels.shape)
    return np.clip(exposed, 0, 255).round()
