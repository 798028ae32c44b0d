"""Settings of the default method."""

from typing import Annotated

from pydantic import Field

from vcd.settings.section import section


@section
class GeometricSettings:
    sample_gap: Annotated[float, Field(ge=0.25, le=10)] = 2.0
    points: Annotated[int, Field(ge=16, le=250)] = 96
