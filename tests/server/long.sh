#!/usr/bin/env bash
# The long forms of the server's crash and model tests, whose results are in docs/reliability.md.
# Usage: tests/server/long.sh [SEED]. Needs a configured build/.
set -euo pipefail
cd "$(dirname "$0")/../.."

cmake --build build --target server_test
WHORL_SEED=${1:-1} WHORL_KILLS=1000 WHORL_POWER_CUTS=200 WHORL_MODEL_STEPS=20000 \
  build/test-bin/server_test --gtest_filter='Crashes.*:*AgreeWithAModel'
