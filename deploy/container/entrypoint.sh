#!/usr/bin/env bash
# Runs whorld with TLS, tokens and encryption. Secrets that are not there yet are made: the key of a
# new gallery, a self-signed certificate and an administrator's token.
# Usage: entrypoint.sh SECRETS_DIR STATE_DIR [WHORLD_FLAG ...]
set -euo pipefail
umask 077
secrets=$1 state=$2
shift 2

if [[ ! -e $secrets/key && ! -e $state/gallery ]]; then
  openssl rand -hex 32 >"$secrets/key"
  sync "$secrets/key" "$secrets"
fi
if [[ ! -e $secrets/server.pem ]]; then
  openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 825 -subj /CN=whorl \
    -addext "subjectAltName=DNS:${SERVER_NAME:-whorl},DNS:localhost,IP:127.0.0.1" \
    -keyout "$secrets/server.key" -out "$secrets/server.pem"
fi
if [[ ! -e $secrets/access ]]; then
  whorl token create admin --roles all --gallery '*' --access-file "$secrets/access" \
    >"$secrets/admin.token"
fi

exec whorld --data-dir="$state/gallery" --backup-dir="$state/backups" \
  --audit-log="$state/audit.jsonl" --key-file="$secrets/key" --access-file="$secrets/access" \
  --tls-cert="$secrets/server.pem" --tls-key="$secrets/server.key" "$@"
