"""Typed rows. A NamedTuple's annotations are the schema of its table."""

from collections.abc import Sequence
from datetime import datetime
from functools import cache
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import pyarrow as pa
from pydantic import TypeAdapter

INSTANT = pa.timestamp("us", tz="UTC")
_SCALARS = {
    **{str: pa.string(), bytes: pa.binary(), datetime: INSTANT},
    **{int: pa.int64(), float: pa.float64(), bool: pa.bool_()},
}


@cache
def schema_of(row_type: type) -> pa.Schema:
    return pa.schema({name: _arrow_type(hint) for name, hint in get_type_hints(row_type).items()})


def to_arrow(row_type: type, rows: Sequence[Any]) -> pa.Table:
    plain = _adapter(row_type).dump_python(rows, warnings=False)  # which NumPy's scalars give
    return pa.Table.from_struct_array(pa.array(plain, pa.struct(schema_of(row_type))))


def from_dicts(row_type: type, rows: list[dict[str, Any]]) -> list[Any]:
    return _adapter(row_type).validate_python(rows)


def from_arrow(row_type: type, rows: pa.Table | pa.RecordBatch) -> list[Any]:
    return from_dicts(row_type, rows.select(schema_of(row_type).names).to_pylist())


def conformed(rows: pa.Table, schema: pa.Schema) -> pa.Table:
    """With exactly these columns. Those that it lacks are null."""
    columns = [
        rows[name].cast(kind) if name in rows.schema.names else pa.nulls(len(rows), kind)
        for name, kind in zip(schema.names, schema.types, strict=True)
    ]
    return pa.table(columns, schema=schema)


@cache
def _adapter(row_type: Any) -> TypeAdapter:
    return TypeAdapter(list[row_type])


def _arrow_type(hint: Any) -> pa.DataType:
    origin = get_origin(hint)
    if origin in (Union, UnionType):  # with None
        return _arrow_type(get_args(hint)[0])
    if origin in (list, tuple):
        return pa.list_(_arrow_type(get_args(hint)[0]))
    if origin is Literal:
        return pa.string()
    return _SCALARS[hint] if hint in _SCALARS else pa.struct(schema_of(hint))
