"""How the methods' inner loops are compiled."""

from typing import Any

import numpy as np
from numba import njit, types
from numba.extending import intrinsic

# Sums may be reordered, so that loops use vector instructions; infinities keep their meaning.
_OPTIONS: dict[str, Any] = {
    "cache": True,
    "fastmath": {"reassoc", "contract", "arcp", "nsz", "afn"},
    "error_model": "numpy",
}
compiled = njit(**_OPTIONS)
#: For functions that make no arrays: counting references would cost more than their work.
leaf: Any = njit(**_OPTIONS, _nrt=False)  # type: ignore[call-overload]


def _count_ones(typing: Any, bits: Any) -> Any:
    return types.int64(types.uint64), lambda _, builder, __, values: builder.ctpop(values[0])


count_ones: Any = intrinsic(_count_ones)


@leaf
def lowest_one(bits: np.uint64) -> int:
    return count_ones(~bits & (bits - np.uint64(1)))
