"""Cutting a video into stretches, joining their fingerprints, and sampling them for training."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from vcd.methods.protocol import Fingerprint, Method
from vcd.settings import Settings
from vcd.video import Video

TRAINING_SECONDS, TRAINING_FILES = 240, 48
_EXAMPLE_SECONDS = TRAINING_SECONDS / TRAINING_FILES


def stretches(seconds: float, length: float) -> list[tuple[float, float]]:
    """A fixed grid, on which a remainder under half a length joins the stretch before it."""
    count = max(1, round(seconds / length))
    return list(pairwise([number * length for number in range(count)] + [seconds]))


def joined(parts: Sequence[Fingerprint]) -> Fingerprint:
    if len(parts) == 1:
        return parts[0]
    arrays = {name: np.concatenate([p.arrays[name] for p in parts]) for name in parts[0].arrays}
    return Fingerprint(parts[0].start, parts[-1].end, arrays)


def as_searched(method: Method, parts: Sequence[Fingerprint]) -> list[Fingerprint]:
    """One video's stretches in the form that the method indexes and searches."""
    return [joined(parts)] if method.whole_videos else list(parts)


def training_order(count: int, seed: int) -> list[int]:
    """The order in which to take files for training until there are enough."""
    return np.random.default_rng(seed).permutation(count).tolist()


def training_examples(
    method: type[Method], settings: Settings, video: Video, files: int
) -> np.ndarray:
    """This video's share of the examples, when that many files give theirs."""
    slots = stretches(video.probe.seconds, _EXAMPLE_SECONDS)
    rng = np.random.default_rng([settings.seed, round(1000 * video.probe.seconds)])
    chosen = sorted(rng.permutation(len(slots))[: max(1, TRAINING_FILES // files)])
    return np.concatenate([method.examples(settings, video, *slots[n]) for n in chosen])
