"""Each starter kit, as generated, builds and passes its check in a sandbox with no network."""

import json
import shlex
from pathlib import Path

import pytest
import tomlkit

from referee.ladder.entries.source import files_in
from tests.kits.toolchains import (
    GO_CACHE,
    QUICK_BUILD,
    each_language,
    ladder_builds,
    require_toolchain,
)
from tests.ladder.support import Server
from tests.support import run_inside


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("kits") / "ladder", paused=True) as server:
        yield server


def hasten_build(language):
    """The one change: the kit's command runs with quick settings, and Go's cache is kept."""
    path = Path(language, "bot.toml")
    manifest = tomlkit.parse(path.read_text())
    command = shlex.split(manifest["build"])
    if language == "go":
        command = ["sh", "-c", f'"$@" && mv "$(go env GOCACHE)" {GO_CACHE}', "sh", *command]
    manifest["build"] = ["env", *map("=".join, QUICK_BUILD[language].items()), *command]
    path.write_text(tomlkit.dumps(manifest))


@each_language
def test_a_kit_as_generated_becomes_active(server, language):
    require_toolchain(language)
    assert server.client.get("/api/v1/health").json()["sandboxed"]
    run_inside("new", language, "--lang", language)
    if language in QUICK_BUILD:
        hasten_build(language)
    generated = files_in(Path(language))
    words = ["--url", server.url, "--token", server.invite(language), "--no-wait", "--json"]
    id = json.loads(run_inside("submit", language, *words).stdout)["id"]
    server.until(lambda: server.version(id).state != "pending", seconds=800)
    version, log = server.version(id), server.ladder.folder.check_log(id)
    assert version.state == "active", version.reason + log.read_text()
    assert files_in(Path(language)) == generated
    ladder_builds[language] = server.ladder.folder.built(id)
