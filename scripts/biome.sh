#!/bin/sh
# Check the format and style of the given TypeScript, JavaScript and JSON; --write mends them.
# Run it from the root.
set -eu
version=2.6.11
home=.tools/biome-$version
[ -x "$home/node_modules/.bin/biome" ] ||
    npm install --prefix "$home" --no-save --no-package-lock --no-audit --no-fund \
        --loglevel error "@biomejs/biome@$version"
exec "$home/node_modules/.bin/biome" check --config-path scripts/lint/biome.json \
    --error-on-warnings "$@"
