"""Puts the starter kits into the wheel, without whatever building them has left behind."""

import runpy
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class ShipKits(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            return  # It reads them from the repository.
        root = Path(self.root)
        kits = runpy.run_path(str(root / "referee/kits/files.py"))
        for file in kits["files_to_ship"](root):
            target = f"referee/kits/{kits['SHIPPED']}/{file.as_posix()}"
            build_data["force_include"][str(root / file)] = target
