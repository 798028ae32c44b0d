"""Turn a descriptor into a visual word and 64 sign bits, the same for its mirror image.

A descriptor is projected on 32 even directions, which mirroring keeps, and 32 odd ones, which it
negates. A word is the nearest centre of each half. An odd centre and its negative are one word,
told apart by the point's `side`, so a mirrored copy has the same words on the other side.
"""

from pathlib import Path

import numpy as np

from vcd.methods.compiled import compiled
from vcd.methods.protocol import Arrays

CODEBOOK = Path(__file__).with_name("codebook.npz")
HALF = 32
WORD_LENGTH = 8  # leading directions of each half that choose the word
CENTRES = 256
WORDS = CENTRES * CENTRES
ODD_BITS = np.uint64(0xFFFFFFFF00000000)


def project(descriptors: np.ndarray, mean: np.ndarray, projection: np.ndarray) -> np.ndarray:
    vectors = (descriptors - mean) @ projection
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


@compiled
def _nearest(
    vector: np.ndarray, centres: np.ndarray, opposed: bool, keys: np.ndarray, out: np.ndarray
) -> None:
    """The nearest centres as keys: squared distance above, then 8 bits of number, then side.

    Integer keys let the search for the least run on vector instructions.
    """
    for n in range(CENTRES):
        product, square = np.float32(0), np.float32(0)
        for axis in range(WORD_LENGTH):
            product += vector[axis] * centres[axis, n]
            square += centres[axis, n] * centres[axis, n]
        side = opposed & (product < 0)
        distance = np.float32(2) + square - np.float32(2) * (-product if side else product)
        keys[n] = np.int32(distance * np.float32(1 << 18)) << 9 | n << 1 | side
    for rank in range(len(out)):
        least = np.int32(2**31 - 1)
        for n in range(CENTRES):
            least = min(least, keys[n])
        out[rank] = least
        keys[least >> 1 & 255] = 2**31 - 1


@compiled
def _words(
    vectors: np.ndarray, even_centres: np.ndarray, odd_centres: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    words, sides = np.empty((len(vectors), count), np.uint16), np.zeros(len(vectors), np.uint8)
    keys = np.empty(CENTRES, np.int32)
    even, odd = np.empty(count, np.int32), np.empty(count, np.int32)
    partners = np.empty(count, np.int64)
    for n, vector in enumerate(vectors):
        _nearest(vector[:HALF], even_centres, False, keys, even)
        _nearest(vector[HALF:], odd_centres, True, keys, odd)
        partners[:] = 0
        for rank in range(count):
            best = 0
            for other in range(1, rank + 1):
                if even[other] + odd[partners[other]] < even[best] + odd[partners[best]]:
                    best = other
            partner = odd[partners[best]]
            words[n, rank] = (even[best] >> 1 & 255) * CENTRES + (partner >> 1 & 255)
            sides[n] |= (partner & 1) << rank
            partners[best] += 1
    return words, sides


def encode(descriptors: np.ndarray, codebook: Arrays, words_each: int) -> Arrays:
    """`word`: the nearest words, nearest first. `side`: one bit for each. `code`: the signs."""
    vectors = project(descriptors, codebook["mean"], codebook["projection"])
    even, odd = (codebook[half].T.copy() for half in ("even_centres", "odd_centres"))
    words, sides = _words(vectors, even, odd, words_each)
    signs = np.packbits(vectors @ codebook["planes"] > 0, axis=1)
    return {"word": words, "side": sides, "code": signs.view("<u8").ravel()}
