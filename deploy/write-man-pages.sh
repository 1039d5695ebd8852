#!/usr/bin/env bash
# Writes a man page from the --help of each program and of each of its commands.
# Usage: deploy/write-man-pages.sh BIN_DIR OUTPUT_DIR
set -euo pipefail

PATH=$1:$PATH
output=$2
version=$(whorl --version)

# Usage: write PROGRAM [COMMAND ...]
write() {
  local help command name=$*
  local page=${name// /-}
  help=$("$@" --help)
  help2man --no-info --version-string="${version#* }" --source="Whorl ${version#* }" \
    --name="${help%%$'\n'*}" --help-option="${name#"$1"} --help" "$1" |
    sed -e "s/^\.TH [^ ]*/.TH ${page^^}/" -e "/^\.SH NAME/{n;s/^[^ ]*/$page/}" \
      -e '/^\.SH EXAMPLES/a.nf' | gzip -9n >"$output/$page.1.gz"
  sed -En '/ommands:$/,/^$/s/^  ([a-z-]+).*/\1/p' <<<"$help" | while read -r command; do
    write "$@" "$command"
  done
}

rm -f "$output"/whorl*.1.gz
mkdir -p "$output"
write whorl
write whorld
