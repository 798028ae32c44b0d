"""The quick forms of the operators' checks, with real processes and the default method."""

import shutil
import sys

import pytest

from scripts.operations import cluster, kills

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


def test_killed_runs_end_in_the_same_matches(tmp_path):
    assert kills.check(tmp_path, "geometric", kills=2)


@pytest.mark.skipif(not shutil.which("weed"), reason="needs SeaweedFS")
def test_spark_submit_on_a_standalone_cluster_with_s3(tmp_path):
    assert cluster.check(tmp_path, "geometric", s3=True, packed=False)
