"""Giving the archive's files their channels, start times and gaps."""

from functools import partial

from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_type

from vcd.pipeline.fingerprint import Catalog, described_files
from vcd.pipeline.run import Run
from vcd.results.recordings import RecordedFile, Recording, channel_expression, recordings
from vcd.spark.reducing import Keyed, reduce_groups
from vcd.storage import schemas


def timed_files(run: Run, catalog: Catalog) -> DataFrame:
    """`described_files`, with `channel`, `time_source` and `dropouts` for those with a start."""
    clock = run.settings.clock
    expression = channel_expression(clock)
    channel = F.regexp_extract("path", expression, 1) if expression else F.lit(clock.channel)
    if not (clock.name_pattern or catalog.facts.total("is_dated")):
        nothing = {
            name: F.lit(None).cast(from_arrow_type(schemas.FILES.field(name).type))
            for name in ("channel", "time_source", "dropouts")
        }
        return described_files(run, catalog).withColumns(nothing)

    files = described_files(run, catalog).withColumn("channel", channel)
    dated = files.where("role = 'archive' and seconds is not null")
    dated = dated if clock.name_pattern else dated.where("is_dated")
    by_channel = Keyed(dated, RecordedFile, "channel")
    (table,) = reduce_groups(run.cluster, [by_channel], partial(recordings, clock), Recording)
    timed = run.cluster.read(table).withColumnRenamed("recorded_at", "start")
    files = files.join(timed.withColumn("role", F.lit("archive")), ["role", "path"], "left")
    columns = {
        "recorded_at": "if(role = 'archive', start, recorded_at)",
        "channel": "if(start is null, null, channel)",
        "status": "if(status = 'ok' and size(dropouts) > 0, 'partial', status)",
        "reason": "nullif(concat_ws('; ', reason, note), '')",
    }
    return files.withColumns({name: F.expr(sql) for name, sql in columns.items()}).drop("note")


def wall_clock_sql(recorded_at: str, dropouts: str, seconds: str) -> str:
    """The time on air of a moment in a recording. The arguments are SQL too."""
    # A match that begins where the signal returns may be placed a frame or two before that.
    lost = f"if(d.skipped and d.at <= {seconds} + 0.1, d.seconds, 0)"
    lost = f"coalesce(aggregate({dropouts}, 0D, (sum, d) -> sum + {lost}), 0)"
    micros = f"cast(round(1e6 * ({seconds} + {lost})) as bigint)"
    return f"timestamp_micros(unix_micros({recorded_at}) + {micros})"
