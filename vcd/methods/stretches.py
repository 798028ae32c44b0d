"""Cutting a video into stretches, joining their fingerprints, and sampling them for training."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from vcd.match import EvidenceKind
from vcd.media.probe import Probe
from vcd.media.video import Video
from vcd.methods.protocol import Fingerprint, Method
from vcd.settings import Settings
from vcd.spans import Span

TRAINING_SECONDS, TRAINING_FILES = 240, 48
_EXAMPLE_SECONDS = TRAINING_SECONDS / TRAINING_FILES


def cuts(probe: Probe, length: float, evidence: EvidenceKind = "picture") -> list[float]:
    """Where to split a video: on a fixed grid, but not far past a keyframe.

    Each stretch is decoded from the keyframe before it, which must not cost more than itself.
    """
    grid = _grid(probe.seconds, length)
    if evidence == "sound":  # which decodes from any packet
        return grid
    keyframes = np.append(probe.keyframes["time"], np.inf)
    return [at for at in grid if keyframes[np.searchsorted(keyframes, at - length, "right")] <= at]


def stretches(inner_cuts: Sequence[float], seconds: float) -> list[Span]:
    return list(pairwise([0.0, *inner_cuts, seconds]))


def _grid(seconds: float, length: float) -> list[float]:
    """A remainder under half a length joins the stretch before it."""
    return [float(number * length) for number in range(1, round(seconds / length))]


def joined(parts: Sequence[Fingerprint]) -> Fingerprint:
    if len(parts) == 1:
        return parts[0]
    arrays = {name: np.concatenate([p.arrays[name] for p in parts]) for name in parts[0].arrays}
    return Fingerprint(parts[0].start, parts[-1].end, arrays)


def examples_in(method: type[Method], settings: Settings, paths: Sequence[str]) -> np.ndarray:
    """From a seeded sample of these files, in this process."""
    chosen = np.random.default_rng(settings.seed).permutation(len(paths))[:TRAINING_FILES]
    examples = []
    for number in chosen:
        with Video(paths[number]) as video:
            examples.append(training_examples(method, settings, video, len(chosen)))
    return np.concatenate(examples)


def training_examples(
    method: type[Method], settings: Settings, video: Video, files: int
) -> np.ndarray:
    """This video's share of the examples, when that many files give theirs."""
    slots = stretches(_grid(video.probe.seconds, _EXAMPLE_SECONDS), video.probe.seconds)
    rng = np.random.default_rng([settings.seed, round(1000 * video.probe.seconds)])
    chosen = sorted(rng.permutation(len(slots))[: max(1, TRAINING_FILES // files)])
    return np.concatenate([method.examples(settings, video, *slots[n]) for n in chosen])
