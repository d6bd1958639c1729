"""Lines that set an environment variable, for the author to paste into their own shell."""

from __future__ import annotations

import re
import shlex

import shellingham

from referee.processes.system import IS_WINDOWS
from referee.text import printable


def this_shell() -> str:
    if not IS_WINDOWS:
        return "sh"
    try:
        name: str = shellingham.detect_shell()[0]
    except shellingham.ShellDetectionFailure:
        return "powershell"
    return name


def assignment(shell: str, variable: str, value: str) -> str:
    if shell not in ("cmd", "powershell", "pwsh"):
        return f"export {variable}={shlex.quote(printable(value))}"
    # The value comes from the ladder, and cmd cannot quote everything. No address needs more.
    value = re.sub(r"[^\w.:/\[\]-]", "?", value)
    return f'set "{variable}={value}"' if shell == "cmd" else f"$env:{variable} = '{value}'"
