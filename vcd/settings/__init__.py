"""Every default stands in this package, once."""

from dataclasses import field
from typing import Annotated, Literal

from pydantic import Field

from vcd.settings.geometric import GeometricSettings
from vcd.settings.minhash import MinhashSettings
from vcd.settings.section import section
from vcd.settings.trajectory import TrajectorySettings


@section
class Settings:
    method: Literal["geometric", "minhash", "trajectory"] = "geometric"
    min_score: Annotated[float, Field(ge=0, le=1)] = 0.0
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0
    geometric: GeometricSettings = field(default_factory=GeometricSettings)
    minhash: MinhashSettings = field(default_factory=MinhashSettings)
    trajectory: TrajectorySettings = field(default_factory=TrajectorySettings)
