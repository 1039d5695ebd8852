# shellcheck shell=bash
# Source this to put the tools that Debian 12 lacks on the PATH. Those that are not there yet are
# installed from conda-forge, which takes micromamba. Without that, the checks that need them are
# skipped, and say so.

whorl_tools=${XDG_CACHE_HOME:-$HOME/.cache}/whorl/tools

# Usage: provide PROGRAM PACKAGE
provide() {
  command -v "$1" >/dev/null && return
  if ! command -v micromamba >/dev/null; then
    echo "$1 is missing, so its checks are skipped. Install it, or micromamba." >&2
    return
  fi
  # Only the program joins the PATH: its environment may bring a Python or OpenSSL of its own.
  micromamba create --quiet --yes --prefix "$whorl_tools/$1" --channel conda-forge "$2"
  ln -sf "$whorl_tools/$1/bin/$1" "$whorl_tools/bin/$1"
}

mkdir -p "$whorl_tools/bin"
PATH=$PATH:$whorl_tools/bin
provide biome biome=2.4
provide buf buf=1.66
provide grpc_csharp_plugin libgrpc=1.83
provide grpcurl grpcurl=1.9
provide helm kubernetes-helm=4.2
provide promtool prometheus=2.34
provide ruff ruff=0.16
