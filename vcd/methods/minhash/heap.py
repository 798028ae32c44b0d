"""A window's signature (eq. 8), kept by a min-heap as frames enter and leave (Algorithms 1, 2).

Each distinct word of the window is either in the sorted signature or in the heap, once.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

#: Pads the rows of frames that have few words, and sorts after every word.
NO_WORD = 65535
_IN_SIGNATURE = -1
_HEAP, _SIGNATURE = 0, 1


class Window(NamedTuple):
    heap: np.ndarray
    inverted_index: np.ndarray  # for each word, its node in the heap, or _IN_SIGNATURE
    frames_with: np.ndarray  # for each word, how many of the window's frames hold it
    slots: np.ndarray  # the k places of the signature
    sizes: np.ndarray  # how much of the heap, and of the slots, is filled


@njit(cache=True)
def empty_window(words: int, k: int) -> Window:
    heap, index = np.zeros(words, np.int32), np.zeros(words, np.int32)
    return Window(
        heap, index, np.zeros(words, np.int32), np.zeros(k, np.int32), np.zeros(2, np.int64)
    )


@njit(cache=True)
def add_frame(window: Window, frame_signatures: np.ndarray, frame: int) -> None:
    """Step 2 of both algorithms."""
    for q in range(frame_signatures.shape[1]):
        word = frame_signatures[frame, q]
        if word != NO_WORD:
            window.frames_with[word] += 1
            if window.frames_with[word] == 1:
                _insert(window, word)


@njit(cache=True)
def drop_frame(window: Window, frame_signatures: np.ndarray, frame: int) -> None:
    """Step 1 of Algorithm 2."""
    for q in range(frame_signatures.shape[1]):
        word = frame_signatures[frame, q]
        if word == NO_WORD:
            continue
        window.frames_with[word] -= 1
        if window.frames_with[word] > 0:
            continue
        if window.inverted_index[word] == _IN_SIGNATURE:
            _vacate_slot(window, word)
        else:
            _delete(window, window.inverted_index[word])


@njit(cache=True)
def settle(window: Window) -> int:
    """Make the first slots the window's signature, and return how many they are.

    Step 3 of Algorithm 1; steps 3 to 5 of Algorithm 2.
    """
    slots, sizes = window.slots, window.sizes
    while sizes[_HEAP] > 0:
        smallest = window.heap[0]
        if sizes[_SIGNATURE] < len(slots):  # step 4: extract the minimum into an empty slot
            _delete(window, 0)
            sizes[_SIGNATURE] += 1
        elif smallest < slots[-1]:  # step 3: swap it with the signature's largest
            _heapify(window, 0, slots[-1])
        else:
            break
        slot = sizes[_SIGNATURE] - 1
        while slot > 0 and slots[slot - 1] > smallest:  # step 5, as an insertion sort
            slots[slot] = slots[slot - 1]
            slot -= 1
        slots[slot] = smallest
        window.inverted_index[smallest] = _IN_SIGNATURE
    return sizes[_SIGNATURE]


@njit(cache=True)
def _vacate_slot(window: Window, word: int) -> None:
    window.sizes[_SIGNATURE] -= 1
    slot = window.sizes[_SIGNATURE]
    carried = window.slots[slot]
    while carried != word:
        slot -= 1
        carried, window.slots[slot] = window.slots[slot], carried


@njit(cache=True)
def _insert(window: Window, word: int) -> None:
    window.sizes[_HEAP] += 1
    _heapify(window, window.sizes[_HEAP] - 1, word)


@njit(cache=True)
def _delete(window: Window, node: int) -> None:
    window.sizes[_HEAP] -= 1
    if node < window.sizes[_HEAP]:
        _heapify(window, node, window.heap[window.sizes[_HEAP]])


@njit(cache=True)
def _heapify(window: Window, node: int, word: int) -> None:
    """Put `word` in place of what `node` holds, and move it up or down to where it belongs."""
    heap, index, size = window.heap, window.inverted_index, window.sizes[_HEAP]
    while node > 0 and heap[(node - 1) // 2] > word:
        parent = (node - 1) // 2
        heap[node], index[heap[parent]] = heap[parent], node
        node = parent
    while 2 * node + 1 < size:
        child = 2 * node + 1
        child += child + 1 < size and heap[child + 1] < heap[child]
        if heap[child] > word:
            break
        heap[node], index[heap[child]] = heap[child], node
        node = child
    heap[node], index[word] = word, node
