import pytest

from tests.packages.wheels import make_wheel


@pytest.fixture
def index(tmp_path, monkeypatch):
    """A folder of wheels, which pip's settings make the only source of packages."""
    folder = tmp_path / "index"
    make_wheel(folder, "tiny", "1.0")
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(folder))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "a cache"))
    return folder
