"""Decoder options that save work on detail which scaling down would lose."""

import math

import numpy as np

from vcd.media.picture import Size
from vcd.media.probe import Probe

_DECODES_SMALL = ("dvvideo", "jpeg2000", "mjpeg", "mpeg1video", "mpeg2video", "mpeg4")
_DETAIL_TO_SPARE = 1.5  # decoded pixels for each scaled one, along a side
# A shortcut's error grows with every picture until the next keyframe, in H.264 only slowly.
_SHORT_GROUP, _SHORT_H264_GROUP = 36, 320  # pictures

#: Film grain is not added, and a picture that no other is built from is not smoothed.
HARMLESS = {"export_side_data": "film_grain", "skip_loop_filter": "noref"}


def shortcuts(probe: Probe, size: Size) -> dict[str, str]:
    options = dict(HARMLESS)
    last = probe.keyframes[-1]
    pictures = last["number"] + (probe.seconds - last["time"]) * probe.frame_rate
    group = 1 if probe.intra else np.diff(probe.keyframes["number"], append=pictures).max()
    if group <= (_SHORT_H264_GROUP if probe.codec == "h264" else _SHORT_GROUP):
        options["skip_loop_filter"] = "all"
        halvings = int(math.log2(max(probe.height / size[1] / _DETAIL_TO_SPARE, 1)))
        if halvings and probe.codec in _DECODES_SMALL:
            options["lowres"] = str(min(halvings, 3))
    return options
