"""Tiny wheels, and bots that need them."""

import zipfile
from pathlib import Path

from tests.support import write_bot

TOML = 'name = "mine"\nrun = "python bot.py"\nrequirements = "requirements.txt"\n'


def make_wheel(folder, name, version, *, needs=(), tag="py3-none-any", module=None):
    """Its module's `MARK` is its version and tag."""
    info = f"{name}-{version}.dist-info"
    metadata = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"]
    files = {
        f"{module or name}/__init__.py": f"MARK = '{version} {tag}'\n",
        f"{info}/METADATA": "\n".join([*metadata, *(f"Requires-Dist: {n}" for n in needs), ""]),
        f"{info}/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n",
    }
    files[f"{info}/RECORD"] = "".join(f"{file},,\n" for file in [*files, f"{info}/RECORD"])
    Path(folder).mkdir(parents=True, exist_ok=True)
    path = Path(folder, f"{name}-{version}-{tag}.whl")
    with zipfile.ZipFile(path, "w") as wheel:
        for file, text in files.items():
            wheel.writestr(file, text)
    return path


def needy_bot(requirements, top="import tiny", toml=""):
    """The folder of a bot that starts only if `top` runs."""
    Path("mine").mkdir(exist_ok=True)
    Path("mine/bot.toml").write_text(TOML + toml)
    Path("mine/requirements.txt").write_text(requirements, encoding="utf-8")
    write_bot("mine/bot.py", top=top)
    Path("short.toml").write_text("max_hands = 1")
    return "mine"
