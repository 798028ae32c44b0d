"""Settings of the `minhash` method. The letters are the paper's."""

from typing import Annotated

from pydantic import Field

from vcd.settings.section import section


@section
class MinhashSettings:
    # Frames sampled each second. Changing it fingerprints anew.
    frame_rate: Annotated[float, Field(ge=0.5, le=5)] = 2.0
    # L: words in the codebook. Changing it fingerprints anew.
    words: Annotated[int, Field(ge=64, le=8192)] = 1024
    # How many of a frame's 64 stored points feed the signatures; more let more windows pass.
    signature_points: Annotated[int, Field(ge=1, le=64)] = 32
    # g: min-hash values for each frame.
    frame_signature: Annotated[int, Field(ge=1, le=64)] = 6
    # k: min-hash values for a query or a window.
    sequence_signature: Annotated[int, Field(ge=1, le=1024)] = 50
    # Theta: the containment, or without the transform the resemblance, that a window must reach.
    threshold: Annotated[float, Field(gt=0, le=1)] = 0.7
    # Whether a window is as long as it takes to move as far as the query, or as long as the query.
    estimate_length: bool = True
    # Whether the threshold follows the sizes of query and window.
    transform_threshold: bool = True
    # Seconds of query in one signature; longer queries are searched in overlapping pieces.
    piece_seconds: Annotated[float, Field(ge=10, le=120)] = 60.0
    # The share of a piece, or of the video if that is shorter, that a match must cover.
    min_share: Annotated[float, Field(gt=0, le=1)] = 0.5
