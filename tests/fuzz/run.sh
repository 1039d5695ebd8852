#!/usr/bin/env bash
# Runs each target of a fuzz program, or those that TARGETS names, from its seeds.
# Usage: tests/fuzz/run.sh PROGRAM LIBFUZZER_FLAG ...
# Beside the program, NAME.fuzz/ keeps each target's corpus, its log and any input that failed.
set -euo pipefail

program=$1
shift
failed=0
for target in $("$program" --list); do
  [[ " ${TARGETS:-$target} " == *" $target "* ]] || continue
  folder=$(dirname "$program")/$target.fuzz
  mkdir -p "$folder/corpus"
  if "$program" --target="$target" --write-seeds="$folder/corpus" -artifact_prefix="$folder/" \
    -timeout=60 -malloc_limit_mb=1024 -rss_limit_mb=4096 "$@" "$folder/corpus" 2>"$folder/log"; then
    echo "$target: $(grep '^Done' "$folder/log")"
  else
    tail -n 60 "$folder/log"
    echo "$target: FAILED; see $folder"
    failed=1
  fi
done
exit $failed
