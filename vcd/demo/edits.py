"""What copiers do to pictures."""

from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from vcd.demo.scenes import HEIGHT, WIDTH

Frames = Iterable[np.ndarray]


def mirrored(frames: Frames) -> Iterator[np.ndarray]:
    return (cv2.flip(frame, 1) for frame in frames)


def faster(frames: Frames, speed: float) -> Iterator[np.ndarray]:
    return (frame for n, frame in enumerate(frames) if int(n / speed) != int((n + 1) / speed))


def reframed(frames: Frames, zoom: float, degrees: float = 0) -> Iterator[np.ndarray]:
    """Enlarged, and turned clockwise, about the centre."""
    warp = cv2.getRotationMatrix2D((WIDTH / 2, HEIGHT / 2), -degrees, zoom)
    return (cv2.warpAffine(frame, warp, (WIDTH, HEIGHT)) for frame in frames)


def washed_out(frames: Frames) -> Iterator[np.ndarray]:
    return (cv2.convertScaleAbs(cv2.blur(frame, (3, 3)), None, 0.7, 50) for frame in frames)


def captioned(frames: Frames, text: str) -> Iterator[np.ndarray]:
    for frame in frames:
        frame[HEIGHT - 56 : HEIGHT - 20, 20:300] = (190, 30, 45)
        cv2.putText(frame, text, (32, HEIGHT - 30), cv2.FONT_HERSHEY_DUPLEX, 0.7, (255,) * 3)
        yield frame


def inset(frames: Frames, backgrounds: Frames) -> Iterator[np.ndarray]:
    width, height, margin = WIDTH * 11 // 20, HEIGHT * 11 // 20, 24
    for frame, background in zip(frames, backgrounds, strict=True):
        small = cv2.resize(frame, (width, height), interpolation=cv2.INTER_AREA)
        background[margin : margin + height, -margin - width : -margin] = small
        yield background
