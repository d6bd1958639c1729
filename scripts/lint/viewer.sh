#!/bin/sh
# Format, style and types of the replay page's script and styles.
set -eu
web=referee/viewer/web
sh scripts/biome.sh $web/*.js $web/*.ts $web/*.css referee/ladder/web/static/*.js
version=$(node -p 'require("./sdk/typescript/package.json").devDependencies.typescript')
home=.tools/typescript-$version
[ -x "$home/node_modules/.bin/tsc" ] ||
    npm install --prefix "$home" --no-save --no-package-lock --no-audit --no-fund \
        --loglevel error "typescript@$version"
"$home/node_modules/.bin/tsc" --noEmit --allowJs --checkJs --strict --target es2022 \
    --module es2022 --moduleResolution bundler --lib es2022,dom $web/*.js $web/*.ts
