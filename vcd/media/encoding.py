"""Writing video, for the demo and for the review page's previews."""

from collections.abc import Iterable
from pathlib import Path

import av
import numpy as np


def write_video(path: Path, frames: Iterable[np.ndarray], fps: int = 25) -> Path:
    """Encode RGB frames of one even size as H.264, with a keyframe at least every 2 s."""
    options = {"preset": "superfast", "crf": "24", "g": str(2 * fps)}
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", fps, options=options)
        for number, frame in enumerate(frames):
            if number == 0:
                stream.cctx.height, stream.cctx.width = frame.shape[:2]
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, "rgb24")))
        container.mux(stream.encode())
    return path
