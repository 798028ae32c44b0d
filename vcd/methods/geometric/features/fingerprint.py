"""Describe sampled frames by coded points and a thumbnail."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby, islice

import cv2
import numpy as np

from vcd.media.picture import cropped, scaled_size
from vcd.media.video import Frame, Video
from vcd.methods.blank import is_colour_bars
from vcd.methods.geometric.features import blobs, codes, sift
from vcd.methods.geometric.features.insets import InsetFinder
from vcd.methods.geometric.features.thumbnails import thumbnail
from vcd.methods.protocol import Arrays

PIXELS, INSET_PIXELS = 40_000, 25_000
WHOLE = np.array([0, 0, 255, 255])  # a stored box: left, top, right and bottom
MOST_REPEATS = 15  # times that a picture is described while it stays on screen
SIZE_STEPS = 6  # stored sizes to an octave
ANGLE_STEPS = 64
SETTLING_SECONDS = 1.6  # a point that keeps its place this long is a fixture


@dataclass(frozen=True)
class Recipe:
    """How one side is described. The archive is kept lean; the queries make up for it."""

    points: int
    words_each: int
    thumbnail_side: int
    #: Frames take turns to be widened by these factors, to meet copies of another shape.
    stretches: tuple[float, ...]
    #: Every so many frames, one is also described as a negative.
    negative_every: int | None
    #: Fixtures (logos, a fixed camera's scenery) are described only this often: they would
    #: otherwise match every frame with every other, and say nothing about the moment.
    fixture_seconds: float
    #: Every so many frames, an inset is looked for, and described as a picture of its own.
    inset_every: int

    @property
    def layout(self) -> dict[str, np.dtype]:
        return {
            "time": np.dtype("<f4"),
            "shape": np.dtype(("<u2", (2,))),
            "box": np.dtype(("u1", (4,))),
            "count": np.dtype("<u2"),
            "thumbnail": np.dtype(("u1", (self.thumbnail_side,) * 2)),
            "word": np.dtype(("<u2", (self.words_each,))),
            "code": np.dtype("<u8"),
            **dict.fromkeys(("side", "x", "y", "size", "angle"), np.dtype("u1")),
        }


class _View:
    """One way to look at frames, and what they have lately shown."""

    def __init__(self, recipe: Recipe, stretch: float = 1, negative: bool = False) -> None:
        self.recipe, self.stretch, self.negative = recipe, stretch, negative
        self.history: deque[tuple[float, np.ndarray]] = deque()
        self.last_whole = -np.inf

    def reshape(self, picture: np.ndarray) -> np.ndarray:
        if self.stretch == 1:
            return 255 - picture if self.negative else picture
        widen = self.stretch**0.5
        height, width = picture.shape
        return cv2.resize(picture, (round(width * widen), round(height / widen)))

    def choose(self, time: float, found: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
        best = found[blobs.best_spread(found, shape, 2 * self.recipe.points)]
        self.history.append((time, best))
        while len(self.history) > 1 and self.history[1][0] <= time - SETTLING_SECONDS:
            self.history.popleft()
        then, earlier = self.history[0]
        if time - self.last_whole >= self.recipe.fixture_seconds:
            self.last_whole = time
        elif time - then >= SETTLING_SECONDS:
            best = best[: 3 * self.recipe.points // 2]
            best = best[~blobs.have_stayed(best, earlier)]
        return best[: self.recipe.points]


def _viewed(
    frames: Iterable[Frame], video: Video, recipe: Recipe
) -> Iterator[tuple[Frame, _View, np.ndarray]]:
    """Each with the box of the whole picture that it shows."""
    views = {stretch: _View(recipe, stretch) for stretch in recipe.stretches}
    negative, inset, finder = _View(recipe, negative=True), _View(recipe), InsetFinder()
    runs = groupby(frames, key=lambda frame: id(frame.image))
    for number, frame in enumerate(frame for _, run in runs for frame in islice(run, MOST_REPEATS)):
        yield frame, views[recipe.stretches[number % len(recipe.stretches)]], WHOLE
        if recipe.negative_every and number % recipe.negative_every == 2:
            yield frame, negative, WHOLE
        if number % recipe.inset_every == 0 and (box := finder.find(frame)):
            image = cropped(video.enlarged(round(INSET_PIXELS / box.area)), box)
            image = cv2.resize(image, scaled_size(image.shape[1], image.shape[0], INSET_PIXELS))
            yield Frame(frame.time, image), inset, np.rint(np.multiply(box, WHOLE.max()))


def _described(
    frames: Iterable[Frame], video: Video, recipe: Recipe, codebook: Arrays
) -> Iterator[Arrays]:
    for (time, image), view, box in _viewed(frames, video, recipe):
        picture = view.reshape(image)
        height, width = picture.shape
        space = blobs.scale_space(picture)
        found = blobs.find_blobs(*space)
        chosen = view.choose(time, found[:0] if is_colour_bars(image) else found, picture.shape)
        angles, descriptors = sift.describe(*space, chosen)
        yield {
            "time": np.array([time]),
            "shape": np.array([(width, height)]),
            "box": box[None],
            "count": np.array([len(chosen)]),
            "thumbnail": thumbnail(image, recipe.thumbnail_side)[None],
            **codes.encode(descriptors, codebook, recipe.words_each),
            "x": (chosen[:, blobs.X] + 0.5) * (256 / width),
            "y": (chosen[:, blobs.Y] + 0.5) * (256 / height),
            "size": np.rint(np.log2(chosen[:, blobs.SIZE]) * SIZE_STEPS),
            "angle": np.rint(angles * (ANGLE_STEPS / 2 / np.pi)) % ANGLE_STEPS,
        }


def join(parts: Iterable[Arrays], layout: dict[str, np.dtype]) -> Arrays:
    parts = list(parts)
    return {
        name: np.concatenate(
            [np.empty(0, row), *(part[name] for part in parts)], dtype=row.base, casting="unsafe"
        )
        for name, row in layout.items()
    }


def describe_frames(
    frames: Iterable[Frame], video: Video, recipe: Recipe, codebook: Arrays
) -> Arrays:
    """Takes frames as the video gives them. The whole pictures come first, and then the insets."""
    described = _described(frames, video, recipe, codebook)
    return join(sorted(described, key=lambda part: is_inset(part)[0]), recipe.layout)


def is_inset(arrays: Arrays) -> np.ndarray:
    return np.any(arrays["box"] != WHOLE, axis=1)
