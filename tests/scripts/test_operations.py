"""The quick forms of the operators' checks, with real processes and the default method."""

import shutil
import sys

import pytest

from scripts.operations import cluster, kills

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


@pytest.mark.parametrize("dedup", [False, True])
def test_a_killed_run_ends_in_the_same_tables(tmp_path, spark, dedup):
    assert kills.check(tmp_path, "geometric", kills=1, dedup=dedup)


@pytest.mark.skipif(not shutil.which("weed"), reason="needs SeaweedFS")
def test_spark_submit_on_a_standalone_cluster_with_s3(tmp_path, spark):
    assert cluster.check(tmp_path, "geometric", s3=True, packed=False)
