"""What makes two videos duplicates, and how many are compared."""

from typing import Annotated

from pydantic import Field

from vcd.settings.section import section


@section
class DedupSettings:
    # Share of a video that another must show for it to be that one's duplicate.
    least_covered: Annotated[float, Field(gt=0.5, le=1)] = 0.9
    # Seconds of a duplicate that the other may lack, however long the two are.
    most_uncovered_seconds: Annotated[float, Field(ge=0)] = 30.0
    # Share of the other that a duplicate must make up. Anything less is a quotation.
    least_share: Annotated[float, Field(ge=0, le=1)] = 0.5
    # How many others a video is compared with when many show the same. Changing it searches
    # anew.
    partners: Annotated[int, Field(ge=1, le=1000)] = 8
