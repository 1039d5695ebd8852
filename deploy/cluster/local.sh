#!/usr/bin/env bash
# Installs what is missing, builds Whorl and runs a whole cluster on this machine until Ctrl-C: etcd,
# three PostgreSQL servers under Patroni, 2 shards of 2 replicas, and a router. See --help.
set -euo pipefail
root=$(realpath "$(dirname "$0")/../..")

"$root/deploy/install-packages.sh" build cluster
# shellcheck source=deploy/toolchain.sh
source "$root/deploy/toolchain.sh"
# A new tree leaves out the tests, which need more packages.
[[ -f $root/build/build.ninja ]] || cmake -S "$root" -B "$root/build" -G Ninja -DWHORL_BUILD_TESTS=OFF
cmake --build "$root/build" --parallel "$(nproc)" --target whorld whorl
exec /usr/bin/python3 -B "$root/deploy/cluster/local.py" "$@"
