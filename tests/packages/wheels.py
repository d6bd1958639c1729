"""Tiny wheels, and bots that need them."""

import asyncio
import subprocess
import zipfile
from pathlib import Path

from referee.bots.environment.cache import with_environment
from referee.bots.environment.paths import python_in
from referee.bots.naming import resolve_bots
from tests.support import write_bot

TOML = 'name = "mine"\nrun = "python bot.py"\nrequirements = "requirements.txt"\n'
# Like setuptools, it litters the project, and an editable install runs from there.
BACKEND = """
import pathlib, zipfile
def build(folder, files):
    pathlib.Path("engine.egg-info").mkdir()
    info = "engine-1.dist-info/"
    files[info + "METADATA"] = "Metadata-Version: 2.1\\nName: engine\\nVersion: 1\\n"
    files[info + "WHEEL"] = "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n"
    with zipfile.ZipFile(folder + "/engine-1-py3-none-any.whl", "w") as wheel:
        for name, text in {**files, info + "RECORD": ""}.items():
            wheel.writestr(name, text)
    return "engine-1-py3-none-any.whl"
def build_wheel(folder, *_, **__):
    return build(folder, {"engine.py": pathlib.Path("engine.py").read_text()})
def build_editable(folder, *_, **__):
    return build(folder, {"engine.pth": str(pathlib.Path.cwd())})
"""


def make_wheel(folder, name, version, *, needs=(), tag="py3-none-any", module=None, script=None):
    """Its module's `MARK` is its version and tag."""
    info = f"{name}-{version}.dist-info"
    metadata = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"]
    files = {
        f"{module or name}/__init__.py": f"MARK = '{version} {tag}'\n",
        f"{info}/METADATA": "\n".join([*metadata, *(f"Requires-Dist: {n}" for n in needs), ""]),
        f"{info}/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n",
    }
    if script:
        files[f"{name}/cli.py"] = f"def main(): {script}"
        files[f"{info}/entry_points.txt"] = f"[console_scripts]\n{name} = {name}.cli:main"
    files[f"{info}/RECORD"] = "".join(f"{file},,\n" for file in [*files, f"{info}/RECORD"])
    Path(folder).mkdir(parents=True, exist_ok=True)
    path = Path(folder, f"{name}-{version}-{tag}.whl")
    with zipfile.ZipFile(path, "w") as wheel:
        for file, text in files.items():
            wheel.writestr(file, text)
    return path


def make_project(folder, mark, build_needs=None):
    """The sources of the package `engine`, which needs no index to be built."""
    needs = [build_needs] if build_needs else []
    system = f'[build-system]\nrequires = {needs}\nbuild-backend = "backend"\nbackend-path = ["."]'
    Path(folder).mkdir(parents=True, exist_ok=True)
    Path(folder, "pyproject.toml").write_text(system)
    Path(folder, "backend.py").write_text("".join(f"import {x}" for x in needs) + BACKEND)
    Path(folder, "engine.py").write_text(f"MARK = {mark!r}")


def needy_bot(requirements, top="import tiny", toml=""):
    """The folder of a bot that starts only if `top` runs."""
    Path("mine").mkdir(exist_ok=True)
    Path("mine/bot.toml").write_text(TOML + toml)
    Path("mine/requirements.txt").write_text(requirements, encoding="utf-8")
    write_bot("mine/bot.py", top=top)
    Path("short.toml").write_text("max_hands = 1")
    return "mine"


def environment(rebuild=False):
    (spec,) = resolve_bots(["mine"])
    return asyncio.run(with_environment(spec, print, rebuild=rebuild)).environment


def mark(place, module="tiny"):
    code = f"import {module}; print({module}.MARK.split()[0])"
    return subprocess.check_output([python_in(place), "-c", code], text=True).strip()
