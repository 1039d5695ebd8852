#!/usr/bin/env bash
# Installs what is missing, builds Whorl and runs its tests.
# Usage: tests/run.sh [CTEST_FLAG ...]             all but those of the cluster
#        tests/run.sh cluster [PYTEST_FLAG ...]    those, on real etcd, Patroni and PostgreSQL
#        tests/run.sh cluster --short [...]        the same, with briefer faults and fewer rounds
# Tests of real fingerprints read the folder named by WHORL_TEST_DATA and are skipped without it.
set -euo pipefail
cd "$(dirname "$0")/.."

deploy/install-packages.sh build test package
source deploy/toolchain.sh
cmake -S . -B build -G Ninja -DWHORL_BUILD_TESTS=ON -DWHORL_WERROR=ON
cmake --build build --parallel "$(nproc)"
if [[ ${1:-} != cluster ]]; then
  exec ctest --test-dir build --parallel "$(nproc)" --output-on-failure --no-tests=error "$@"
fi

shift
if [[ ${1:-} == --short ]]; then shift; else export WHORL_LONG=1; fi
deploy/install-packages.sh cluster
source .ci/tools.sh
exec /usr/bin/python3 -B -m pytest -q -rs -p no:cacheprovider tests/e2e/cluster "$@"
