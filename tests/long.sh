#!/usr/bin/env bash
# The long forms of the tests. Those that time something want a machine that is otherwise idle.
# Usage: tests/long.sh [FORM ...], or all of them without arguments.
#   crashes    1,000 kills and 200 power cuts
#   address    the whole suite under ASan and UBSan
#   thread     the concurrency tests under TSan
#   fuzz       libFuzzer on each target, or on those in TARGETS, for FUZZ_SECONDS (600) each
#   limits     requests just past each limit, under a memory cap
#   overload   ten times the load that the server can take, and the cost of GetStats
#   scale      searches among 1,000,000 fingers: with more callers, beside writes, after deletions
#   soak       20 minutes of mixed calls at 1,000,000 fingers
#   folder     whorl enroll of 100,000 files against BatchEnroll
#   registry   loading and deduplicating 100,000 ten-print subjects
#   python     what the Python package adds to a call
#   packages   the packages, with the core by FetchContent too
#   cluster    four shards against one daemon, the fan-out to 32, and the figures for sizing
set -euo pipefail
cd "$(dirname "$0")/.."
source deploy/toolchain.sh

at_full_size() {
  tests/run.sh --show-only >/dev/null
  WHORL_LONG=1 /usr/bin/python3 -B -m pytest -q -s -rs -p no:cacheprovider "$@"
}

(($# > 0)) || set -- crashes address thread fuzz limits overload scale soak folder registry python packages cluster
for form in "$@"; do
  case $form in
    crashes)
      tests/run.sh --show-only >/dev/null
      tests/server/long.sh
      ;;
    address | thread) tests/sanitize.sh "$form" ;;
    fuzz)
      tests/sanitize.sh address "fuzz_parsers fuzz_service" -R '^fuzz_'
      for program in build-address/test-bin/fuzz_{parsers,service}; do
        tests/fuzz/run.sh "$program" -max_total_time="${FUZZ_SECONDS:-600}"
      done
      ;;
    python)
      tests/run.sh --show-only >/dev/null
      WHORL_LONG=1 tests/python/run.sh -s -k overhead
      ;;
    cluster) tests/run.sh cluster -s -o python_files=benchmarks.py ;;
    limits | packages) at_full_size "tests/e2e/test_$form.py" ;;
    overload) at_full_size tests/e2e/test_load.py -k "overload or stats" ;;
    registry) at_full_size tests/e2e/test_registry.py -k ten_print ;;
    scale | soak | folder) at_full_size tests/e2e/test_load.py -k "$form" ;;
    *)
      sed -n 's/^# //p' tests/long.sh | head -n 15 >&2
      exit 2
      ;;
  esac
done
