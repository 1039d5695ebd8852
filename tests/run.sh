#!/usr/bin/env bash
# Installs what is missing, builds Whorl and runs every test. Arguments go to ctest.
# Tests of real fingerprints read the folder named by WHORL_TEST_DATA and are skipped without it.
set -euo pipefail
cd "$(dirname "$0")/.."

deploy/install-packages.sh build test package
source deploy/toolchain.sh
cmake -S . -B build -G Ninja -DWHORL_BUILD_TESTS=ON -DWHORL_WERROR=ON
cmake --build build --parallel "$(nproc)"
ctest --test-dir build --parallel "$(nproc)" --output-on-failure --no-tests=error "$@"
