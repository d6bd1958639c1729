import pytest

from tests.cluster.dask_cluster import Cluster


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """Two workers, shared by the tests that do them no harm."""
    with Cluster(tmp_path_factory.mktemp("cluster")) as cluster:
        cluster.add_workers("a", "b")
        yield cluster


@pytest.fixture
def empty_cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster")) as cluster:
        yield cluster
