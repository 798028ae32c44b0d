import pytest


@pytest.fixture(scope="session")
def spark():
    """One local session for the whole suite. vcd finds and uses it."""
    from vcd.settings.run import RunSettings
    from vcd.spark.session import spark_session

    with spark_session(RunSettings(cores=2)) as session:
        yield session
