"""Settings of the `trajectory` method."""

from typing import Annotated, Literal

from pydantic import Field

from vcd.settings.section import section

_Share = Annotated[float, Field(ge=0, le=1)]


@section
class TrajectorySettings:
    # Kinds of trajectory in the codebook. Changing it fingerprints anew, as do the next five.
    words: Annotated[int, Field(ge=2, le=1000)] = 100
    # The most points that are tracked at a time.
    points: Annotated[int, Field(ge=8, le=1000)] = 200
    # Share of the colour histogram that must change between two frames to start a shot.
    cut_threshold: _Share = 0.2
    # Keyframes are added until a shot's colour histograms lie this near to their centres.
    keyframe_spread: _Share = 0.02
    # Picture sizes a second below which a point counts as not moving.
    still_speed: _Share = 0.0035
    # What one bag of trajectories describes. A slice is half a second; the paper's is a shot.
    unit: Literal["slice", "subshot", "shot"] = "slice"
    # Power to which word counts are raised; the paper's is 1.
    count_power: Annotated[float, Field(gt=0, le=1)] = 0.33
    # Cosine similarity above which two units count as equal in the common subsequence.
    match_threshold: _Share = 0.1
    # Similarity that the common subsequence pays to skip a unit of one video; the paper's is 0.
    skip_cost: Annotated[float, Field(ge=0, le=100)] = 1.0
    # The mean that is removed from a path counts as at least this; the paper's is 0.
    lowest_mean: _Share = 0.3
    # And as at most this; the paper's is 1.
    highest_mean: _Share = 0.45
    # Units of no similarity added to a mean, to hold back short segments; the paper's is 0.
    padding_units: Annotated[int, Field(ge=0, le=1000)] = 10
    # How clearly a segment must stand out to be reported. 0 reports every one, as the paper does.
    min_evidence: Annotated[float, Field(ge=0, le=100)] = 0.6
