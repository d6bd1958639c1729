"""Authors start from the sample bots, so those show what the SDK's public names can do."""

import ast
import sys
from pathlib import Path

import pytest

import spades_bots
import spades_sdk
from spades_sdk import search

PUBLIC = {
    "spades_sdk": {*spades_sdk.__all__, "search"},
    "spades_sdk.search": set(search.__all__),
}
# Charlie plays thousands of tables at once, by the same rules as `VectorEnv`.
FOR_ARRAYS = {"spades_sdk.history", "spades_sdk.outcome", "spades_sdk.rules", "masks"}


@pytest.mark.parametrize(
    ("bot", "others"),
    [
        ("random", set()),
        ("mason", set()),
        ("charlie", {"numpy", *FOR_ARRAYS}),
        ("ace", {"numpy", "numba", "llvmlite"}),
    ],
)
def test_a_bot_imports_only_the_public_sdk_and_reads_no_clock(bot, others):
    files = list(Path(spades_bots.__file__).parent.glob(f"*{bot}*.py"))
    assert files
    allowed = {*others, *sys.stdlib_module_names} - {"time"}
    for node in (node for file in files for node in ast.walk(ast.parse(file.read_text()))):
        if isinstance(node, ast.Import):
            assert {alias.name for alias in node.names} <= allowed
        elif isinstance(node, ast.ImportFrom) and node.module in PUBLIC:
            assert {alias.name for alias in node.names} <= PUBLIC[node.module] | others
        elif isinstance(node, ast.ImportFrom):
            is_own = node.module.startswith(f"spades_bots._{bot}")
            assert is_own or {node.module, node.module.split(".")[0]} & allowed
