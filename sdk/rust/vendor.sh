#!/bin/sh
# Makes a project build on Linux without a network. Run it in a copy of the project's folder:
# it fills vendor/ and points .cargo/config.toml there, and the copy then builds on Linux only.
set -eu

mkdir -p .cargo target
cargo vendor --versioned-dirs vendor >target/vendor.toml
cargo tree --edges normal,build --prefix none --format '{p}' \
    --target x86_64-unknown-linux-gnu --target aarch64-unknown-linux-gnu >target/needed.txt
needed=$(sed 's/^\([^ ]*\) v\([^ ]*\).*/vendor\/\1-\2/' target/needed.txt)

# Cargo reads the manifests of crates for other systems too, but none of their code.
for crate in vendor/*; do
    printf '%s\n' "$needed" | grep -qxF "$crate" && continue
    checksum=$(sed 's/.*"package": *\("[0-9a-f]*"\).*/\1/; t; s/.*/null/' "$crate/.cargo-checksum.json")
    mv "$crate/Cargo.toml" target/kept.toml
    rm -r "$crate"
    mkdir -p "$crate/src"
    mv target/kept.toml "$crate/Cargo.toml"
    : >"$crate/src/lib.rs"
    printf '{"files":{},"package":%s}\n' "$checksum" >"$crate/.cargo-checksum.json"
done

if ! grep -qs '^\[source\.vendored-sources\]' .cargo/config.toml; then
    { echo && cat target/vendor.toml; } >>.cargo/config.toml
fi
rm target/vendor.toml target/needed.txt
