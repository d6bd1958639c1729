"""Each starter kit, as generated, builds and passes its check in a sandbox with no network."""

import json
from pathlib import Path

import pytest

from referee.ladder.entries.source import files_in
from tests.kits.toolchains import each_language, require_toolchain
from tests.ladder.support import Server
from tests.support import referee


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("kits") / "ladder", paused=True) as server:
        yield server


@each_language
def test_a_kit_as_generated_becomes_active(server, language):
    require_toolchain(language)
    assert server.client.get("/api/v1/health").json()["sandboxed"]
    referee("new", language, "--lang", language)
    if language == "rust":
        # The one change: optimising its libraries would take minutes and show nothing more.
        manifest = Path("rust/Cargo.toml")
        manifest.write_text(manifest.read_text().replace("opt-level = 1", "opt-level = 0"))
    generated = files_in(Path(language))
    words = ["--url", server.url, "--token", server.invite(language), "--no-wait", "--json"]
    id = json.loads(referee("submit", language, *words).stdout)["id"]
    server.until(lambda: server.version(id).state != "pending", seconds=800)
    version, log = server.version(id), server.ladder.folder.check_log(id)
    assert version.state == "active", version.reason + log.read_text()
    assert files_in(Path(language)) == generated
