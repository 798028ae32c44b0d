"""What every group of settings has in common."""

from typing import dataclass_transform

from pydantic import ConfigDict
from pydantic.dataclasses import dataclass


@dataclass_transform(frozen_default=True, kw_only_default=True)
def section[T](cls: type[T]) -> type[T]:
    """Make a frozen dataclass that checks its values and refuses unknown keys."""
    config = ConfigDict(extra="forbid", allow_inf_nan=False)
    return dataclass(cls, frozen=True, kw_only=True, config=config)  # type: ignore[return-value]
