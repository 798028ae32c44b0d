"""How this method's inner loops are compiled."""

from numba import njit, types
from numba.extending import intrinsic

# Sums may be reordered, so that loops use vector instructions; infinities keep their meaning.
compiled = njit(
    cache=True, fastmath={"reassoc", "contract", "arcp", "nsz", "afn"}, error_model="numpy"
)


@intrinsic
def count_ones(context, bits):  # type: ignore[no-untyped-def]
    """The processor's population count, for use inside compiled functions."""
    return types.int64(types.uint64), lambda _, builder, __, values: builder.ctpop(values[0])
