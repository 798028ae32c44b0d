"""Writing video and sound, for the demo, the review page's previews and saved clips."""

from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path

import av
import numpy as np

SOUND_RATE = 32000  # samples a second


def write_video(
    path: Path,
    frames: Iterable[np.ndarray],
    fps: int | Fraction = 25,
    sound: np.ndarray | None = None,
    crf: int = 24,
) -> Path:
    """Encode RGB frames of one even size as H.264, with a keyframe at least every 2 s.

    `sound` is as for `write_sound`, and is cut off where the frames end.
    """
    options = {"preset": "superfast", "crf": str(crf), "g": str(int(2 * fps))}
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", fps, options=options)
        track = None if sound is None else _add_sound_track(container)
        for number, frame in enumerate(frames):
            if number == 0:
                stream.cctx.height, stream.cctx.width = frame.shape[:2]
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, "rgb24")))
            if track and sound is not None:
                first, beyond = (n * SOUND_RATE // fps for n in (number, number + 1))
                container.mux(_encoded(track, sound[first:beyond], first))
        container.mux(stream.encode())
        if track:
            container.mux(track.encode())
    return path


def write_sound(path: Path, samples: np.ndarray) -> Path:
    """Encode mono samples at `SOUND_RATE`, where full scale is 1, as AAC."""
    with av.open(path, "w") as container:
        track = _add_sound_track(container)
        container.mux(_encoded(track, samples, 0))
        container.mux(track.encode())
    return path


def _add_sound_track(container: av.container.OutputContainer) -> av.AudioStream:
    options = {"aac_coder": "fast", "b": "80k"}
    return container.add_stream("aac", SOUND_RATE, options=options, layout="mono")


def _encoded(track: av.AudioStream, samples: np.ndarray, first: int) -> list[av.Packet]:
    if not samples.size:
        return []
    frame = av.AudioFrame.from_ndarray(samples.astype(np.float32)[None], "fltp", "mono")
    frame.sample_rate, frame.pts = SOUND_RATE, first
    return track.encode(frame)
