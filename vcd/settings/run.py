"""How a run uses its machines."""

from dataclasses import field
from typing import Annotated

from pydantic import Field

from vcd.settings.section import section


@section
class RunSettings:
    # Cores for local Spark; 0 means all. A cluster or the caller's session decides for itself.
    cores: Annotated[int, Field(ge=0, le=4096)] = 0
    # Seconds that a decoder may go without progress before its file is failed.
    decoder_timeout: Annotated[float, Field(ge=1, le=86400)] = 120.0
    # Seconds of work between commits: about what a killed run loses on each core.
    commit_seconds: Annotated[float, Field(ge=0, le=3600)] = 60.0
    # Megabytes of query fingerprints that a task indexes and searches for at a time.
    query_block_megabytes: Annotated[float, Field(gt=0, le=1024)] = 32.0
    # Seconds of a long video that one task fingerprints. Changing it fingerprints anew.
    stretch_seconds: Annotated[float, Field(ge=10, le=3600)] = 600.0
    # Spark properties for a session that vcd starts, such as "spark.driver.memory" = "2g".
    spark: dict[str, str | int | bool] = field(default_factory=dict, hash=False)
