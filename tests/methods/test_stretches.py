from types import SimpleNamespace

import numpy as np
import pytest

from vcd.methods.stretches import cuts


@pytest.mark.parametrize(
    ("seconds", "keyframes", "expected"),
    [
        (0.04, [0], []),
        (899, range(0, 899, 2), []),
        (1801, range(0, 1801, 7), [600, 1200]),
        (3000, [0], []),
        (3000, [0, 1700], [1800]),
    ],
)
def test_cuts_leave_no_tiny_stretch_and_none_far_from_a_keyframe(seconds, keyframes, expected):
    probe = SimpleNamespace(seconds=seconds, keyframes={"time": np.array(keyframes, float)})
    assert cuts(probe, 600) == expected
