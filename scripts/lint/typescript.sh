#!/bin/sh
# Format, style and types of the TypeScript SDK and starter, then the SDK's unit tests.
set -eu
sh scripts/biome.sh sdk/typescript/*.json sdk/typescript/*.mjs sdk/typescript/src/*.ts \
    sdk/typescript/test/*.ts sample_bots/typescript/*.json sample_bots/typescript/*.ts
# The starter installs the SDK's dependencies, so both must pin the same versions.
node -e '
const pins = (folder) => require(`./${folder}/typescript/package.json`).dependencies;
require("assert").deepEqual(pins("sample_bots"), pins("sdk"));'
(cd sample_bots/typescript && npm run --silent build)
cd sdk/typescript
npm install --include=dev --no-package-lock --no-audit --no-fund --prefer-offline --loglevel error
npm test --silent
