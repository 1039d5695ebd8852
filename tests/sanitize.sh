#!/usr/bin/env bash
# Builds with a sanitizer in build-PRESET/, and runs the preset's tests.
# Usage: tests/sanitize.sh address|thread ["TARGET ..." [CTEST_FLAG ...]]
set -euo pipefail
cd "$(dirname "$0")/.."

deploy/install-packages.sh build test sanitize
source deploy/toolchain.sh
cmake --preset "$1" --log-level=WARNING
read -ra targets <<<"${2:-all}"
cmake --build "build-$1" --parallel "$(nproc)" --target "${targets[@]}"
ctest --preset "$1" --parallel "$(nproc)" "${@:3}"
