"""How this method's inner loops are compiled."""

from typing import Any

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
leaf = njit(**_OPTIONS, _nrt=False)


@intrinsic
def count_ones(context, bits):  # type: ignore[no-untyped-def]
    return types.int64(types.uint64), lambda _, builder, __, values: builder.ctpop(values[0])


@intrinsic
def lowest_one(context, bits):  # type: ignore[no-untyped-def]
    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return builder.cttz(values[0], context.get_constant(types.boolean, False))

    return types.int64(types.uint64), emit
