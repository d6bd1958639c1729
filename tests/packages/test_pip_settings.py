"""Packages are found as pip finds them, for a match and for an upload, in indexes on loopback."""

import hashlib
import os
import shutil
import ssl
import sys
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest
import trustme

from referee.bots.naming import resolve_bots
from referee.errors import BuildError
from referee.submit.wheels import bundle_wheels, this_python
from tests.packages.wheels import environment, make_project, make_wheel, mark, needy_bot

pytestmark = pytest.mark.slow


@pytest.fixture
def site(tmp_path, monkeypatch):
    """The address of this folder, under an authority that only the system's store has."""
    for name in [*os.environ]:
        if name.startswith("PIP_") or name.endswith("_CA_BUNDLE"):
            monkeypatch.delenv(name)
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("localhost").configure_cert(context)
    authority.cert_pem.write_to_path("store.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "store.pem"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "user"))
    monkeypatch.setenv("XDG_CONFIG_DIRS", str(tmp_path / "system"))
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as web:
        web.socket = context.wrap_socket(web.socket, server_side=True)
        threading.Thread(target=web.serve_forever, args=(0.02,)).start()
        yield f"https://localhost:{web.server_port}"
        web.shutdown()


def configure(whose, text):
    Path(whose, "pip").mkdir(parents=True)
    Path(whose, "pip/pip.conf").write_text(text)


def uploaded():
    (spec,) = resolve_bots(["mine"])
    copy, scratch = (Path(name).absolute() for name in ("copy", "scratch"))
    for folder in (copy, scratch):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
    bundle_wheels(spec, copy, scratch, this_python())
    return (copy / "requirements.txt").read_text().split()


def test_indexes_settings_and_lines_mean_what_they_do_to_pip(site):
    for index, name, version in [
        ("main", "helper", "2.0"),
        ("extra", "helper", "1.0"),
        ("main", "tiny", "1.0"),
        ("extra", "tiny", "2.0b1"),
    ]:
        make_wheel(f"{index}/{name}", name, version)
    configure("system", f"[install]\nindex-url = {site}/absent")
    configure("user", f"[install]\nindex-url = {site}/main")
    Path("pyproject.toml").write_text('[tool.uv]\noverride-dependencies = ["helper==1.0"]')
    needy_bot(f"--extra-index-url {site}/extra\n--pre\nhelper==2.0\ntiny")
    place = environment()
    assert (mark(place, "helper"), mark(place)) == ("2.0", "2.0b1")
    assert uploaded() == ["helper==2.0", "tiny==2.0b1"]


def test_the_settings_of_the_referees_own_environment_apply(site, monkeypatch):
    make_wheel("main/tiny", "tiny", "1.0")
    configure("user", f"[global]\nindex-url = {site}/absent")
    configure("own", f"[global]\nindex-url = {site}/main")
    monkeypatch.setattr(sys, "prefix", str(Path("own/pip").absolute()))
    needy_bot("tiny")
    assert mark(place := environment()) == "1.0"
    assert not (place / "pip.conf").exists()


def test_hashes_are_checked(index):
    wheel = make_wheel(index, "protobuf", "6.0", module="google/protobuf")
    needy_bot(f"protobuf==6.0 \\\n  --hash=sha256:{hashlib.sha256(wheel.read_bytes()).hexdigest()}")
    assert mark(environment(), "google.protobuf") == "6.0"
    assert uploaded() == ["protobuf==6.0"]
    needy_bot(f"protobuf==6.0 --hash=sha256:{'0' * 64}")
    for use in (environment, uploaded):
        with pytest.raises(BuildError, match="DO NOT MATCH THE HASHES") as refusal:
            use()
        assert "only wheels" not in str(refusal.value)


@pytest.mark.parametrize("told_by", ["file", "variables"])
def test_no_setting_sends_a_package_elsewhere(told_by, index, tmp_path, monkeypatch):
    """Nor the tool that builds one, which a second pip installs."""
    places = {key: str(tmp_path / "elsewhere" / key) for key in ("target", "prefix", "root", "src")}
    settings = places | {"user": "true", "dry-run": "true"}
    monkeypatch.setenv("PYTHONUSERBASE", str(tmp_path / "elsewhere/user"))
    if told_by == "file":
        configure("user", "[global]\n" + "".join(f"{k} = {v}\n" for k, v in settings.items()))
        monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "user"))
    else:
        for key, value in settings.items():
            monkeypatch.setenv(f"PIP_{key.upper().replace('-', '_')}", value)
        monkeypatch.setenv("_PIP_RUNNING_IN_SUBPROCESS", "1")
    make_wheel(index, "tool", "1.0", script="print('mine')")
    needy_bot("tool\n./engine")
    make_project("mine/engine", "built", build_needs="tiny")
    assert mark(place := environment(), "engine") == "built"
    assert (place / "bin/tool").read_text().count(str(place)) == 1
    assert not Path("elsewhere").exists()
