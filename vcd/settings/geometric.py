"""Settings of the default method."""

from typing import Annotated

from pydantic import Field

from vcd.settings.section import section


@section
class GeometricSettings:
    # Seconds between the archive's samples. Less finds shorter copies, and costs time and space.
    sample_gap: Annotated[float, Field(ge=0.25, le=4)] = 2.0
    # Points kept for each of the archive's samples, at 13 bytes each.
    points: Annotated[int, Field(ge=16, le=250)] = 96
