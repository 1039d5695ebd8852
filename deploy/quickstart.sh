#!/usr/bin/env bash
# Installs what is missing, builds Whorl, and shows it at work on fingers that it generates.
# The server and its gallery are temporary. WHORL_BIN names a folder of built programs to use instead.
set -euo pipefail

if [[ -z ${WHORL_BIN:-} ]]; then
  cd "$(dirname "$0")/.."
  deploy/install-packages.sh build
  source deploy/toolchain.sh
  # A new tree leaves out the tests, which need more packages.
  [[ -f build/build.ninja ]] || cmake -S . -B build -G Ninja -DWHORL_BUILD_TESTS=OFF
  cmake --build build --parallel "$(nproc)" --target whorld whorl
  WHORL_BIN=build/bin
fi
bin=$(realpath "$WHORL_BIN")
# The user's settings belong to their real server.
unset "${!WHORL_@}" "${!WHORLD_@}"
PATH=$bin:$PATH

scratch=$(mktemp -d)
cd "$scratch"
export WHORL_SERVER=unix:$scratch/whorl.sock
whorld --data-dir=gallery --listen="$WHORL_SERVER" 2>whorld.log &
server=$!
finish() {
  (($? == 0)) || cat whorld.log >&2
  kill "$server" && wait "$server"
  rm -rf "$scratch"
}
trap finish EXIT

step() { printf '\n# %s\n' "$1"; }
show() {
  echo "\$ $*"
  "$@"
}

step "Enrol 20 people from images, and 10,000 more from minutiae records."
show whorl synth images people --fingers 20
show whorl enroll people --id-from stem --id-prefix person- --wait
show whorl synth prints crowd --fingers 10000
show whorl enroll crowd --id-prefix crowd-

step "Identify a new image of person 7. A score of 60 is a one in a million likeness."
show whorl synth images probes --first-finger 7 --fingers 1 --first-impression 2
show whorl identify probes/7_2.png -n 5

step "Enrol one swipe over a sweep sensor, and verify another from its raw stripes."
show whorl synth sweeps swipes --first-finger 21 --fingers 1 --impressions 2
show whorl enroll --id alice swipes/21_1-256x8.png
show whorl verify alice swipes/21_2-256x8.png

step "To keep a gallery of your own, run $bin/whorld, and see $bin/whorl --help."
