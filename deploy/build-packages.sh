#!/usr/bin/env bash
# Installs what is missing, builds Whorl, and writes its Debian packages to build/packages/.
set -euo pipefail
cd "$(dirname "$0")/.."

deploy/install-packages.sh build package
source deploy/toolchain.sh
[[ -f build/build.ninja ]] || cmake -S . -B build -G Ninja -DWHORL_BUILD_TESTS=OFF
cmake --build build --parallel "$(nproc)" --target package
