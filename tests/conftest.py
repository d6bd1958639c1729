import os
from contextlib import nullcontext
from functools import cache

import pytest
import typer.main
from hypothesis import HealthCheck, settings

from referee.processes.machine import one_thread_each, relax_garbage_collector
from tests import clocks, forks
from tests.seating import seated_inside

LONGEST = (
    "test_submit_kits.py",
    "test_blame.py",
    "test_benchmark.py",
    "test_install.py",
    "test_tune.py",
)

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
pytest.register_assert_rewrite("tests.support")
# At each call Typer reads every command's signature, which is half of a quick `run_inside`.
typer.main.get_command = cache(typer.main.get_command)
# NumPy's idle threads spin, which takes the processor from the other workers' tests.
os.environ.update(one_thread_each())
# So do the profilers of an idle Dask cluster.
os.environ["DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED"] = "False"
relax_garbage_collector()
forks.install()


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def bots_inside(request):
    mark = request.node.get_closest_marker("inside")
    with seated_inside(mark.args) if mark else nullcontext():
        yield


@pytest.fixture
def cold_starts(monkeypatch):
    """For a test in which it matters what Python has imported, or which hash seed it has."""
    monkeypatch.setenv("COLD_START", "1")


@pytest.fixture
def work_clock():
    with clocks.work_clock():
        yield


@pytest.fixture
def idle_clock(in_scratch_folder):
    with clocks.idle_clock():
        yield


def pytest_collection_modifyitems(items):
    """The longest tests go first, so that no worker is left alone with one at the end."""
    items.sort(key=lambda item: item.path.name not in LONGEST)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs every tool, so a skip there hides a broken set-up."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"skipped in CI: {report.longrepr}"
    return report
