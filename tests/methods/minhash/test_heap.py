import numpy as np
import pytest

from vcd.methods.minhash.heap import NO_WORD, add_frame, drop_frame, empty_window, settle
from vcd.methods.minhash.signatures import frame_signatures


def smallest(words, count):
    return sorted(set(np.ravel(words).tolist()) - {NO_WORD})[:count]


@pytest.mark.parametrize("seed", range(40))
def test_the_heap_gives_equation_8_as_the_window_slides_grows_and_shrinks(seed):
    rng = np.random.default_rng(seed)
    vocabulary, g, k = rng.choice([4, 40, 1024]), rng.integers(1, 11), rng.integers(1, 101)
    words = rng.integers(vocabulary, size=(200, 12)).astype(np.uint16)
    words[rng.random(words.shape) < rng.random((200, 1)) * 1.1] = NO_WORD
    signatures = frame_signatures(words, g)
    window, first, end = empty_window(vocabulary, k), 0, 0
    for _ in range(150):
        new_first = min(first + rng.integers(3), end)
        new_end = np.clip(end + rng.integers(-9, 13), new_first, len(words))
        for frame in [*range(first, new_first), *range(new_end, end)]:
            drop_frame(window, signatures, frame)
        for frame in range(end, new_end):
            add_frame(window, signatures, frame)
        first, end = new_first, new_end
        equation_7 = [word for row in words[first:end] for word in smallest(row, g)]
        assert window.slots[: settle(window)].tolist() == smallest(equation_7, k)
