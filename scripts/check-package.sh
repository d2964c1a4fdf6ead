#!/usr/bin/env bash
# Installs the tarballs of `npm run package` in an empty folder, and uses them with only Node on the PATH.
set -euo pipefail

packages="$(cd "$(dirname "$0")/../build/packages" && pwd)"
folder="$(mktemp -d)"
trap 'rm -rf "$folder"' EXIT
cd "$folder"

echo '{ "private": true }' >package.json
npm install --ignore-scripts --no-audit --no-fund --prefer-offline "$packages"/*.tgz
mkdir bin
ln -s "$(node -p process.execPath)" bin/node

PATH="$folder/bin" node_modules/.bin/indeqs demo
PATH="$folder/bin" node -e 'import("indeqs").then((indeqs) => indeqs.simulate({ nodes: 3 }))'
