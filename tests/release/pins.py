"""Comparing with what the release did: something added passes, anything lost or changed fails."""

import gzip
import json
import math
import shutil
from pathlib import Path

STORED = Path(__file__).with_name("stored")
SECOND = STORED / "0.2.0"


def pinned(name, stored=STORED):
    return json.loads((stored / f"{name}.json").read_text(encoding="utf-8"))


def copy_inputs(folder="."):
    for stored in (STORED, SECOND):
        shutil.copytree(stored / "inputs", folder, dirs_exist_ok=True)


def unzipped(name, stored=STORED):
    return gzip.decompress((stored / "records" / f"{name}.jsonl.gz").read_bytes())


def without(value, *keys):
    """A copy that lacks these keys at every depth."""
    if isinstance(value, dict):
        return {key: without(item, *keys) for key, item in value.items() if key not in keys}
    if isinstance(value, list):
        return [without(item, *keys) for item in value]
    return value


def assert_kept(old, new, where="$"):
    """`new` equals `old`, except that its objects may have more keys."""
    if isinstance(old, dict):
        assert isinstance(new, dict), f"{where} was an object, and is {new!r}"
        for key in old:
            assert key in new, f"{where} has lost {key!r}"
            assert_kept(old[key], new[key], f"{where}.{key}")
    elif isinstance(old, list):
        assert isinstance(new, list), f"{where} was a list, and is {new!r}"
        assert len(new) == len(old), f"{where} had {len(old)} items, and has {len(new)}"
        for index, pair in enumerate(zip(old, new, strict=True)):
            assert_kept(*pair, f"{where}[{index}]")
    elif isinstance(old, float) and isinstance(new, int | float):
        assert math.isclose(new, old, rel_tol=1e-6, abs_tol=1e-9), f"{where} was {old}, not {new}"
    else:
        assert new == old, f"{where} was {old!r}, and is {new!r}"


def keys_of(value, path="$"):
    """Every path into a JSON value, for answers whose values differ from run to run."""
    found = {path: True}
    if isinstance(value, dict):
        for key, item in value.items():
            found |= keys_of(item, f"{path}.{key}")
    elif isinstance(value, list):
        for item in value:
            found |= keys_of(item, f"{path}[]")
    return found
