"""Seeded cartoon footage: skylines that scroll past at two depths, with balloons and cuts."""

import colorsys
from collections.abc import Iterator
from itertools import chain, count, islice, repeat

import cv2
import numpy as np

FPS = 25
WIDTH, HEIGHT = 640, 360
_SCENERY_WIDTH = 3 * WIDTH


def _colour(hue: float, saturation: float, value: float) -> tuple[int, ...]:
    return tuple(int(255 * part) for part in colorsys.hsv_to_rgb(hue % 1, saturation, value))


def _sky(rng: np.random.Generator, hue: float) -> np.ndarray:
    height = np.linspace(0, 1, HEIGHT)[:, None, None]
    sky = (1 - height) * _colour(hue, 0.7, 0.6) + height * _colour(hue + 0.15, 0.4, 1)
    clouds = sum(
        cv2.resize(rng.normal(0, 1 / n, (3 * n, 8 * n)), (_SCENERY_WIDTH, HEIGHT), None, 0, 0, 2)
        for n in (1, 2, 4, 8)
    )
    cover = np.clip(clouds - 0.3, 0, 0.8)[..., None]
    return (sky + cover * (255 - sky)).astype(np.uint8)


def _skyline(rng: np.random.Generator, hue: float, tallest: int, value: float) -> np.ndarray:
    """Houses on black, which stands for see-through."""
    layer = np.zeros((HEIGHT, _SCENERY_WIDTH, 3), np.uint8)
    left = 0
    while left < _SCENERY_WIDTH:
        width, top = int(rng.integers(30, 90)), HEIGHT - int(rng.integers(tallest // 3, tallest))
        wall = _colour(hue + rng.normal(0, 0.08), 0.5, value * rng.uniform(0.6, 1.3))
        peak = (left + int(rng.integers(width)), top - int(rng.integers(30)))
        outline = [(left, HEIGHT), (left, top), peak, (left + width, top), (left + width, HEIGHT)]
        cv2.fillPoly(layer, [np.array(outline)], wall)
        for _ in range(width * (HEIGHT - top) // 900):
            x, y = left + int(rng.integers(3, width - 14)), int(rng.integers(top + 4, HEIGHT))
            corner = (x + int(rng.integers(4, 12)), y + int(rng.integers(5, 16)))
            cv2.rectangle(layer, (x, y), corner, _colour(0.13, 0.5, rng.uniform(0.2, 1)), -1)
        left += width + int(rng.integers(-8, 30))
    return layer


def _shot(rng: np.random.Generator) -> Iterator[np.ndarray]:
    hue = rng.random()
    sky = _sky(rng, hue)
    skylines = [_skyline(rng, hue, 280, 0.6), _skyline(rng, hue + 0.5, 150, 0.3)]
    pan = rng.choice([-1, 1]) * rng.uniform(20, 60)
    balloons = [
        (rng.random(2) * (WIDTH, HEIGHT), rng.normal(0, 35, 2), _colour(rng.random(), 0.8, 0.95))
        for _ in range(6)
    ]
    for number in range(int(rng.uniform(3, 6) * FPS)):
        time = number / FPS
        left = WIDTH + int(0.3 * pan * time)
        picture = sky[:, left : left + WIDTH].copy()
        for nearness, skyline in enumerate(skylines, 1):
            left = WIDTH + int((0.4 + 0.4 * nearness) * pan * time)
            houses = skyline[:, left : left + WIDTH]
            cv2.copyTo(houses, cv2.cvtColor(houses, cv2.COLOR_RGB2GRAY), picture)
        for size, (origin, velocity, colour) in enumerate(balloons, 4):
            x, y = (int(v) for v in origin + velocity * time + 12 * np.sin(time * size / 3))
            cv2.circle(picture, (x, y), 3 * size, colour, -1, cv2.LINE_AA)
            cv2.ellipse(picture, (x, y), (size, 3 * size), 0, 0, 360, (250,) * 3, -1, cv2.LINE_AA)
            cv2.rectangle(picture, (x - 4, y + 4 * size), (x + 4, y + 5 * size), (70, 40, 20), -1)
        yield picture


def card(text: str, seconds: float) -> Iterator[np.ndarray]:
    """Words on a plain ground."""
    picture = np.full((HEIGHT, WIDTH, 3), (25, 35, 70), np.uint8)
    cv2.putText(picture, text, (60, HEIGHT // 2), cv2.FONT_HERSHEY_DUPLEX, 1.2, (255,) * 3, 2)
    return repeat(picture, round(seconds * FPS))


def film(seed: int, seconds: float) -> Iterator[np.ndarray]:
    """RGB frames. The same seed gives the same film, and other seeds share nothing with it."""
    shots = (_shot(np.random.default_rng([seed, number])) for number in count())
    return islice(chain.from_iterable(shots), round(seconds * FPS))
