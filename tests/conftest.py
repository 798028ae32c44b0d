import pytest


@pytest.fixture(scope="session")
def spark():
    """One local SparkContext for the whole suite. `vcd.scan` and `vcd.index` find and use it."""
    from vcd.settings.run import RunSettings
    from vcd.spark.session import spark_context

    with spark_context(RunSettings(cores=2)) as context:
        yield context
