"""Every default stands in this package, once."""

from dataclasses import field
from typing import Annotated, Literal

from pydantic import Field

from vcd.settings.clock import ClockSettings
from vcd.settings.dedup import DedupSettings
from vcd.settings.geometric import GeometricSettings
from vcd.settings.minhash import MinhashSettings
from vcd.settings.run import RunSettings
from vcd.settings.section import section
from vcd.settings.trajectory import TrajectorySettings


@section
class Settings:
    method: Literal["geometric", "minhash", "trajectory"] = "geometric"
    # What is compared: "picture" by that method, "sound", or "both". Dedup goes by the picture.
    evidence: Literal["picture", "sound", "both"] = "both"
    # Matches that score lower are left out of the tables.
    min_score: Annotated[float, Field(ge=0, le=1)] = 0.0
    # Seeds the sample of the archive that a codebook is trained on, and the training.
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0
    run: RunSettings = field(default_factory=RunSettings)
    clock: ClockSettings = field(default_factory=ClockSettings)
    dedup: DedupSettings = field(default_factory=DedupSettings)
    geometric: GeometricSettings = field(default_factory=GeometricSettings)
    minhash: MinhashSettings = field(default_factory=MinhashSettings)
    trajectory: TrajectorySettings = field(default_factory=TrajectorySettings)

    @property
    def methods(self) -> list[str]:
        """One for each kind of evidence, with the picture's first."""
        return [self.method] * (self.evidence != "sound") + ["sound"] * (self.evidence != "picture")
