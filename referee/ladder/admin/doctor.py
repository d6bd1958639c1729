"""Whether this host is fit to run a ladder, and how to mend what is not."""

from __future__ import annotations

import os
import shutil
import ssl
import sys
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from referee.errors import InputError
from referee.kits.files import LANGUAGES
from referee.kits.toolchains import find_toolchain
from referee.ladder.entries.archives import MB
from referee.ladder.settings import TEMPLATE, Settings, load_settings
from referee.ladder.store.folder import Folder
from referee.sandbox.limits import Limits
from referee.sandbox.probing import Protection, probe
from referee.seats import sizing
from referee.serving.addresses import is_loopback
from referee.text import quoted

_RAISE_LIMITS = "check that the limits under [sandbox] in ladder.toml leave Python room to start"
_FIXES = {
    "python": "install the referee in a virtual environment that every user may read",
    "files": "take the temporary folder, and any that holds it, out of extra_paths",
}
_USUAL_FIX = (
    "run the ladder on a stock Linux kernel, outside any container; see docs/reference/sandbox.md"
)


def examine(root: Path | None) -> dict[str, Any]:
    """What `referee ladder doctor --json` prints. Without a folder, the default settings hold."""
    folder = root and Folder(root)
    if folder and not os.path.lexists(folder.settings):
        raise InputError(
            f"{quoted(str(root))} holds no {folder.settings.name} that you may read; "
            "leave out DIR to check this host alone"
        )
    settings = load_settings(folder.settings if folder else TEMPLATE)
    limits = settings.sandbox.limits(folder.root) if folder else settings.sandbox.limits()
    protections = [_with_fix(protection) for protection in probe(limits)]
    host = [_disk(folder.root if folder else Path.cwd(), settings), _memory(settings)]
    if folder:
        host += [_privacy(folder), _web(settings), _remote(folder, settings)]
    return {
        "takes_uploads": all(check.works for check in protections if check.essential),
        "protections": [asdict(check) for check in protections],
        "toolchains": [asdict(check) for check in _toolchains(limits)],
        "host": [asdict(check) for check in host],
    }


def _with_fix(protection: Protection) -> Protection:
    if protection.works:
        return protection
    if protection.name == "sandbox":  # Its detail carries the advice that fits the error.
        fix = _RAISE_LIMITS if "was killed" in protection.detail else ""
    else:
        fix = _FIXES.get(protection.name, _USUAL_FIX)
    detail = f"{protection.detail}\nFix: {fix}" if fix else protection.detail
    return Protection(protection.name, False, detail, protection.essential)


def _advice(name: str, fact: str, problem: str = "") -> Protection:
    return Protection(name, not problem, f"{fact}; {problem}" if problem else fact, False)


def _toolchains(limits: Limits) -> Iterator[Protection]:
    fix = "for such bots, put one on the server's PATH or its folder in extra_paths"
    for language in LANGUAGES:
        toolchain = find_toolchain(language, limits)
        if toolchain.problem:
            yield _advice(language, toolchain.problem, fix)
        else:
            yield _advice(language, ", ".join(toolchain.found) or sys.executable)


def _disk(root: Path, settings: Settings) -> Protection:
    free, cap = shutil.disk_usage(root).free // MB, settings.disk.max_mb
    fact = f"{free:,} MB free, and the ladder may take {cap:,} MB"
    return _advice("disk", fact, "free some, or lower [disk] max_mb" if free < cap else "")


def _memory(settings: Settings) -> Protection:
    total = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // MB
    sandbox = settings.sandbox
    match = sizing.PROCESSES_PER_LANE * (sandbox.memory_mb + sandbox.scratch_mb)
    fact = f"{total:,} MB, of which a match may take {match:,} MB"
    problem = "lower [sandbox] memory_mb, or greedy bots may exhaust it" if match > total else ""
    return _advice("memory", fact, problem)


def _privacy(folder: Folder) -> Protection:
    if folder.root.stat().st_mode & 0o077:
        return _advice("folder", "other users may read deal keys and code", "chmod 700 the folder")
    return _advice("folder", "only its owner may enter it")


def _web(settings: Settings) -> Protection:
    web = settings.web
    fact = f"listens on {web.host}, port {web.port}"
    if web.public_url:
        fact += f", for {web.public_url}"
    is_plain = web.public_url.startswith("http:") or not is_loopback(web.host)
    problem = "tokens travel unencrypted; use a TLS proxy (docs/guides/hosting.md)"
    return _advice("web", fact, problem if is_plain else "")


def _remote(folder: Folder, settings: Settings) -> Protection:
    remote = settings.remote
    if not remote.port:
        return _advice("remote", "takes no remote bots")
    fact = f"listens on {remote.host}, port {remote.port}"
    if not (remote.certificate or remote.private_key):
        problem = "tokens and cards travel unencrypted; set certificate and private_key"
        return _advice("remote", fact, "" if is_loopback(remote.host) else problem)
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(
            folder.root / remote.certificate, folder.root / remote.private_key, password=""
        )
    except (OSError, ValueError):
        problem = "certificate and private_key must be readable PEM files that belong together"
        return _advice("remote", "the server will not start", problem)
    return _advice("remote", f"{fact}, with TLS")
