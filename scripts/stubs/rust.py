"""Rust stubs, from prost and tonic, which rust_generator/ drives."""

import tempfile
from pathlib import Path

from scripts.stubs.language import ROOT, TOOLS, Language, protoc, run


def generate(out: Path) -> None:
    manifest = Path(__file__).with_name("rust_generator") / "Cargo.toml"
    cargo_run = ("cargo", "run", "--quiet", "--manifest-path", manifest)
    with tempfile.TemporaryDirectory() as scratch:
        descriptors = Path(scratch, "descriptors.binpb")
        protoc(f"--descriptor_set_out={descriptors}", "--include_source_info")
        run(*cargo_run, "--target-dir", TOOLS / "rust", "--", descriptors, out)


LANGUAGE = Language(ROOT / "sdk/rust/src/generated", "*.rs", generate)
