#!/bin/sh
# Formatting, clippy and the SDK's unit tests. Run from the repository's root.
set -eu

for crate in sdk/rust sample_bots/rust scripts/stubs/rust_generator; do
    cargo fmt --check --manifest-path "$crate/Cargo.toml"
done

# `cargo clippy` would go through every dependency again. As a wrapper, clippy sees only our
# crates, and the rest are shared with the starter's own build through its folder and profile.
RUSTC_WORKSPACE_WRAPPER=$(command -v clippy-driver) || {
    echo "clippy is not installed; run: rustup component add clippy" >&2
    exit 1
}
export RUSTC_WORKSPACE_WRAPPER
export CLIPPY_ARGS=-Dwarnings
export CARGO_TARGET_DIR=sample_bots/rust/target

cargo build --quiet --release --tests --manifest-path sample_bots/rust/Cargo.toml
cargo test --quiet --release --manifest-path sdk/rust/Cargo.toml \
    --config profile.release.opt-level=1 \
    --config 'profile.release.package.spades-sdk.debug="line-tables-only"'
