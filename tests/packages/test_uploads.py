"""A bot's requirements on their way to a ladder."""

import json
import shutil
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest

from referee.errors import BuildError, InputError, RefereeError
from referee.submit.bundle import make_bundle, resolve_entry
from referee.submit.client import LadderClient, UploadLimits
from referee.submit.wheels import PythonTarget
from tests.ladder.support import Server, bearer
from tests.packages.wheels import make_wheel, needy_bot
from tests.support import referee, run_inside

ARM = PythonTarget("3.13", ("manylinux_2_28_aarch64", "manylinux_2_17_aarch64"))


def bundled(python):
    Path("work").mkdir()
    limits = UploadLimits(1, 1, 20, python)
    archive = make_bundle(resolve_entry("mine"), Path("work").absolute(), limits, "", print)
    with zipfile.ZipFile(archive) as files:
        return {name: files.read(name) for name in files.namelist()}


@pytest.mark.slow
def test_wheels_fit_another_platform_and_the_index_stays_secret(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    needs = [
        "arm; platform_machine == 'aarch64' and python_version == '3.13'",
        "absent; python_version < '3.13'",
    ]
    for tag in ("cp313-cp313-manylinux_2_17_aarch64", "cp313-cp313-manylinux_2_17_x86_64"):
        make_wheel("simple/tiny", "tiny", "1.0", needs=needs, tag=tag)
    make_wheel("simple/tiny", "tiny", "2.0", tag="cp313-cp313-manylinux_2_39_aarch64")
    make_wheel("simple/arm", "arm", "1.0")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as web:
        threading.Thread(target=web.serve_forever, args=(0.02,)).start()
        address = f"--index-url http://me:secret@127.0.0.1:{web.server_port}/simple\n"
        needy_bot("-r more.txt\n./own-1.0-py3-none-any.whl")
        make_wheel("mine", "own", "1.0")
        Path("mine/more.txt").write_text(address + "tiny")
        Path("mine/requirements-dev.txt").write_text(address + "pytest")
        try:
            files = bundled(ARM)
        finally:
            web.shutdown()
    assert sorted(name for name in files if name.endswith(".whl")) == [
        ".wheels/arm-1.0-py3-none-any.whl",
        ".wheels/own-1.0-py3-none-any.whl",
        ".wheels/tiny-1.0-cp313-cp313-manylinux_2_17_aarch64.whl",
    ]
    assert files["requirements.txt"] == b"arm==1.0\nown==1.0\ntiny==1.0\n"
    assert not [name for name, data in files.items() if b"secret" in data or b"127.0" in data]


@pytest.mark.slow
def test_a_package_without_a_fitting_wheel_is_named(index):
    make_wheel(index, "mac", "1.0", tag="cp313-cp313-macosx_11_0_arm64")
    needy_bot("mac")
    with pytest.raises(BuildError, match=r"(?s)Python 3.13.*mac.*only wheels"):
        bundled(ARM)


def test_a_ladder_that_names_no_python_is_too_old():
    me = {"may_upload": True, "limits": {"max_mb": 1, "max_unpacked_mb": 1, "max_files": 20}}
    Path("api/v1").mkdir(parents=True)
    Path("api/v1/me").write_text(json.dumps(me))
    with HTTPServer(("127.0.0.1", 0), SimpleHTTPRequestHandler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        client = LadderClient(f"http://127.0.0.1:{server.server_port}", "0123456789abcdef" * 3)
        try:
            with pytest.raises(RefereeError, match="ask its host to update"):
                client.upload_limits()
            me["python"] = {"version": ARM.version, "platforms": ARM.platforms}
            Path("api/v1/me").write_text(json.dumps(me))
            assert client.upload_limits().python == ARM
        finally:
            server.shutdown()


@pytest.mark.parametrize(
    "program",
    [".venv/bin/python", r"venv\Scripts\python.exe", "/home/a/conda/envs/b/bin/python3.12", "uv"],
)
def test_an_authors_own_python_is_caught_before_the_upload(program):
    Path("bot.toml").write_text(f'name = "x"\nrun = {json.dumps([program, "bot.py"])}')
    with pytest.raises(InputError, match=r"a ladder does not have.*requirements"):
        resolve_entry(".")


@pytest.mark.slow
def test_a_ladder_installs_what_submit_sends_and_refuses_a_bare_zip(index, tmp_path):
    make_wheel(index, "numpy", "0.1")
    top = "import tiny, numpy; assert numpy.MARK and Path('made').exists()"
    build = """build = ["python", "-c", "import tiny; open('made', 'w')"]"""
    needy_bot("tiny\nnumpy", top, build)
    nothing = {"PIP_FIND_LINKS": ""}
    with Server(tmp_path / "ladder", paused=True, env=nothing) as server:
        token = server.invite("amber")
        done = run_inside("submit", "mine", "--url", server.url, "--token", token)
        assert "mine v1 is on the ladder" in done.stdout
        bare = Path(shutil.make_archive("bare", "zip", "mine")).read_bytes()
        refusal = server.client.post("/api/v1/versions", content=bare, headers=bearer(token))
        assert "no wheels" in refusal.json()["detail"]


@pytest.mark.slow
def test_as_ladder_checks_the_bundle_in_the_sandbox(index, tmp_path):
    needy_bot("tiny", f"import tiny; print(tiny.__file__); open({str(tmp_path / 'short.toml')!r})")
    done = run_inside("check", "mine", "--as-ladder", status=1)
    assert "Checking in the sandbox" in done.stderr
    assert "/environment/lib" in done.stdout
    assert "short.toml" in done.stdout


@pytest.mark.slow
def test_as_ladder_says_when_there_is_no_sandbox(index, tmp_path):
    broken = tmp_path / "bin/bwrap"
    broken.parent.mkdir()
    broken.write_text("#!/bin/sh\necho no namespaces; exit 1")
    broken.chmod(0o755)
    env = {"PATH": f"{broken.parent}:/usr/bin:/bin"}
    done = referee("check", needy_bot("tiny"), "--as-ladder", "--json", env=env)
    assert "there is no sandbox here" in done.stderr
    assert json.loads(done.stdout)["passed"]
