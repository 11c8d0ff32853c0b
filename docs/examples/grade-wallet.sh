#!/bin/sh
# Asks a server to grade a wallet on Base, waits, and prints the result. Needs curl and jq.
# Usage: grade-wallet.sh <address>
set -eu
server=${TRACKRECORD_SERVER:-http://127.0.0.1:8787}
wallet_url=$server/v1/wallets/base/${1:?Give the address of a wallet}

ask() {
  reply=$(curl -sS --fail-with-body "$@") || { printf '%s' "$reply" | jq -r .detail >&2; exit 1; }
}
field() { printf '%s' "$reply" | jq -r "$1"; }

ask -X POST "$wallet_url"
job_url=$server$(field .url)
until [ "$(field .state)" = done ]; do
  if [ "$(field .state)" = failed ]; then field .error >&2; exit 1; fi
  sleep 1
  ask "$job_url"
done

ask "$wallet_url"
field '"\(.report.grade), score \(.report.score // "none"), report \(.reportHash)"'
