"""A bot's snapshot as a run uses it: how to start it, and whether it is still one version."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from referee.bots.snapshot import bootstrap
from referee.errors import RefereeError
from referee.text import printable

BOOTSTRAP_FOLDER = "site"

# Native libraries load these, unseen by the bootstrap.
_MODELS = (".onnx", ".pt", ".pth", ".safetensors", ".gguf", ".h5", ".keras", ".tflite", ".npz")


@dataclass(frozen=True)
class Snapshot:
    """Each mapping gives the signatures of real files, by path, from when the run began."""

    folder: Path
    command: tuple[str, ...]
    python: dict[str, str]
    """Modules, which are safe once the bootstrap is known to serve them."""
    programs: dict[str, str]
    """Other code that runs from its real place."""
    data: dict[str, str]
    lists_its_files: bool
    """Whether a file that is in none of these was left out on purpose."""

    def environment(self, env: Mapping[str, str]) -> dict[str, str]:
        paths = (str(self.folder / BOOTSTRAP_FOLDER), env.get("PYTHONPATH"))
        return {"PYTHONPATH": os.pathsep.join(filter(None, paths))}

    def check(self, bot: str) -> list[str]:
        """Raises if another version may be playing. Returns the changed files that leave doubt."""
        is_served = (self.folder / bootstrap.SERVED).exists()
        code = self.programs if is_served else self.programs | self.python
        notes = bootstrap.entries(str(self.folder / bootstrap.READS))
        read = {path: was for was, _, path in (note.partition(" ") for note in reversed(notes))}
        known = read | self.data | code
        changed = [path for path, was in known.items() if bootstrap.signature(path) != was]
        # Read last, since a bot notes a write before it makes it.
        written = set(bootstrap.entries(str(self.folder.parent / bootstrap.WRITES)))
        doubtful = []
        for path in (path for path in changed if path not in written):
            is_its_own = path in self.data or not self.lists_its_files
            if path in code or (is_its_own and (path in read or path.endswith(_MODELS))):
                raise RefereeError(
                    f"'{printable(path)}' changed while {bot} was playing, and the run has no "
                    "copy of it to go on with. Run again, and leave that file alone meanwhile. "
                    "If the bot writes it itself, list it under ignore in a bot.toml"
                )
            doubtful.append(path)
        return doubtful
