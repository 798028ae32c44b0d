"""Settings of the `trajectory` method."""

from typing import Annotated

from pydantic import Field

from vcd.settings.section import section


@section
class TrajectorySettings:
    words: Annotated[int, Field(ge=2, le=65535)] = 100
