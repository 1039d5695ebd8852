#!/usr/bin/env bash
# Installs the missing Debian packages of the purposes in packages.txt, with sudo if need be.
# Usage: deploy/install-packages.sh build [test] [lint] ...
set -euo pipefail

if ! command -v apt-get >/dev/null; then
  echo "This is not Debian: install the equivalents of deploy/packages.txt yourself." >&2
  exit 0
fi

missing=()
while read -r purpose packages; do
  [[ -n $purpose && " $* " == *" $purpose "* ]] || continue
  for package in $packages; do
    status=$(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) || true
    [[ $status == installed* ]] || missing+=("$package")
  done
done <"$(dirname "$0")/packages.txt"
((${#missing[@]} > 0)) || exit 0

echo "Installing ${missing[*]}"
apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
((EUID == 0)) || apt=(sudo "${apt[@]}")
"${apt[@]}" update
"${apt[@]}" install --yes --no-install-recommends "${missing[@]}"
