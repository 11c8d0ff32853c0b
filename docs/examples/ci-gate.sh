#!/bin/sh
# Fails a build unless a wallet grades B or better, and keeps the report as report.json.
# Usage: ci-gate.sh <address> [more flags of `trackrecord grade`]
# Keep .trackrecord/ between builds: a regrade then reads only the new transactions.
set -eu
exec trackrecord grade "$@" \
  --rpc "${ARCHIVE_RPC_URL:?Set ARCHIVE_RPC_URL to an archive endpoint}" \
  --min-grade B \
  --min-coverage 70 \
  --deny-flag sudden-pattern-shift \
  --cache .trackrecord \
  --json > report.json
