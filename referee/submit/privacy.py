"""Keeping an author's credentials and registry settings out of an upload."""

from __future__ import annotations

import re
import tomllib
from fnmatch import fnmatchcase
from pathlib import Path

import tomlkit

from referee.errors import InputError
from referee.text import quoted

# Or else npm writes the registry's address into its lock files.
BUNDLE_ENVIRONMENT = {"npm_config_omit_lockfile_registry_resolved": "true"}

# Each pattern matches the end of a path.
_PRIVATE = (
    *(".env", ".env.*", ".envrc", ".netrc", "_netrc", ".git-credentials", ".gitconfig"),
    *(".ssh/*", ".aws/*", ".docker/*", ".gnupg/*", "id_rsa", "id_ecdsa", "id_ed25519"),
    *(".npmrc", ".yarnrc", ".yarnrc.yml", ".pypirc", "pip.conf", "pip.ini", "uv.toml", "go.env"),
    *(".cargo/credentials*", ".m2/settings*.xml", ".mvn/*settings*.xml", "settings-security.xml"),
)
# Notes on where packages came from, which no build needs.
_DOWNLOAD_NOTES = (
    *("node_modules/.package-lock.json", "_remote.repositories", "*.lastUpdated"),
    "resolver-status.properties",
)
_PACKAGE_FOLDERS = ("vendor/", "node_modules/")
_PRIVATE_CARGO_TABLES = ("registry", "registries", "credential-alias", "http", "net")
_PRIVATE_MAVEN_FLAG = re.compile(
    rb"(?<!\S)(?:(?:-g?s|--(?:global-)?settings)[=\s]*\S+"
    rb"|-D[^=\s]*(?i:proxy|password|token|secret|username|store|repoUrl)\S*)"
)
_NPM_ADDRESS = re.compile(rb'^ *"resolved": "https?://[^"]*/-/[^"]*",\r?\n', re.MULTILINE)
_PIP_ADDRESS = re.compile(
    rb"^[ \t]*(?:(?:-i|-f|--(?:extra-)?index-url|--find-links)[ =]*https?:|--trusted-host).*\n?",
    re.MULTILINE,
)
_PASSWORD_IN_URL = re.compile(rb"https?://[\w.%~+-]*:[\w.%~+=!-]+@[\w.-]+")
# A private key, or what `submit --remote` prints.
_KEY = re.compile(
    rb"^(?:-----BEGIN [A-Z ]*PRIVATE KEY"
    rb"""|(?:export |set "|\$env:)?SPADES_TOKEN ?= ?['"]?[\w-]{16})""",
    re.MULTILINE,
)
_KEY_WITHIN_BYTES = 64 * 1024
_SETTINGS_ENDINGS = (".toml", ".lock", ".json", ".xml", ".config", ".mod", ".txt", ".sh")
_SHORTEST_TOKEN = 16


def is_private(name: str) -> bool:
    return name == "settings.xml" or _matches(name, _PRIVATE)


def holds_key(root: Path, name: str) -> bool:
    if is_package_file(name):
        return False
    with (root / name).open("rb") as file:
        # Without its zero bytes, PowerShell's UTF-16 reads as ASCII.
        return _KEY.search(file.read(_KEY_WITHIN_BYTES).replace(b"\0", b"")) is not None


def is_download_note(name: str) -> bool:
    return _matches(name, _DOWNLOAD_NOTES)


def is_package_file(name: str) -> bool:
    return name.startswith(_PACKAGE_FOLDERS)


def clean_before_bundling(folder: Path) -> None:
    """A build tells by the lock file's bytes whether its packages are there: so not afterwards."""
    lock = folder / "package-lock.json"
    if lock.is_file():
        lock.write_bytes(_NPM_ADDRESS.sub(b"", lock.read_bytes()))


def clean_after_bundling(folder: Path) -> None:
    """These files mix what the build needs with the settings for a download."""
    for name in (".mvn/maven.config", ".mvn/jvm.config"):
        if (folder / name).is_file():
            lines = _PRIVATE_MAVEN_FLAG.sub(b"", (folder / name).read_bytes()).splitlines()
            (folder / name).write_bytes(b"".join(x.strip() + b"\n" for x in lines if x.strip()))
    for file in folder.rglob("*requirements*.txt"):
        is_own = not (file.is_symlink() or is_package_file(file.relative_to(folder).as_posix()))
        if is_own and file.is_file():
            file.write_bytes(_PIP_ADDRESS.sub(b"", file.read_bytes()))
    for name in (".cargo/config.toml", ".cargo/config"):
        if (folder / name).is_file():
            _clean_cargo_config(folder / name, name)


def check_content(name: str, content: bytes, token: str) -> None:
    if len(token) >= _SHORTEST_TOKEN and token.encode() in content:
        secret = "your ladder token"
    elif is_package_file(name) or not name.endswith(_SETTINGS_ENDINGS):
        return
    elif _PASSWORD_IN_URL.search(content):
        secret = "an address with a password"
    else:
        return
    raise InputError(
        f"{quoted(name)} holds {secret}, so nothing was sent; "
        "take it out, or list the file under ignore in bot.toml"
    )


def _matches(name: str, patterns: tuple[str, ...]) -> bool:
    return any(fnmatchcase(f"/{name}", f"*/{pattern}") for pattern in patterns)


def _clean_cargo_config(path: Path, name: str) -> None:
    try:
        config = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        sources = config.pop("source", {})
        folders = {key for key, source in sources.items() if "directory" in source}
        config["source"] = {
            key: source
            for key, source in sources.items()
            if key in folders or source.get("replace-with") in folders
        }
    except (ValueError, AttributeError, TypeError) as error:
        raise InputError(
            f"{name} is not valid after bundling ({error}); "
            "keep your [source] settings in ~/.cargo/config.toml instead"
        ) from None
    kept = {key: value for key, value in config.items() if key not in _PRIVATE_CARGO_TABLES}
    path.write_text(tomlkit.dumps(kept), "utf-8")
