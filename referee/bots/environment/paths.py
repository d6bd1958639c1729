"""Running a command in a virtual environment."""

import os
from collections.abc import Mapping
from pathlib import Path


def python_in(environment: Path) -> Path:
    return environment / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def activated(environment: Path | None, variables: Mapping[str, str]) -> dict[str, str]:
    """The variables with which a script's `python`, too, is the environment's."""
    if environment is None:
        return dict(variables)
    path = f"{python_in(environment).parent}{os.pathsep}{variables.get('PATH', os.defpath)}"
    return {**variables, "PATH": path, "VIRTUAL_ENV": str(environment)}
