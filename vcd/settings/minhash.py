"""Settings of the `minhash` method."""

from typing import Annotated

from pydantic import Field

from vcd.settings.section import section


@section
class MinhashSettings:
    words: Annotated[int, Field(ge=2, le=65535)] = 1024
