import os

import pytest

# Before NumPy loads. Idle threads spin, and take the cores from the other test workers.
os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1", OPENCV_FOR_THREADS_NUM="1")


@pytest.fixture(scope="session")
def spark():
    """One local session for the whole suite. vcd finds and uses it."""
    from vcd.settings.run import RunSettings
    from vcd.spark.session import spark_session

    with spark_session(RunSettings(cores=2)) as session:
        yield session
