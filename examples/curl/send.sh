#!/usr/bin/env bash
# Writes each VALUE to Kafka through ackgate, in a request of its own. Every attempt
# at a request has the same Idempotency-Key, so a resend cannot double the record.
set -euo pipefail

readonly attempts=5
readonly deadline_ms=10000
readonly timeout_s=15 # above the deadline, so that the answer is not lost
readonly not_written=1 usage=2 unknown=3

if (($# < 3)); then
  echo "usage: $0 BASE_URL TOPIC VALUE..." >&2
  exit $usage
fi
url="${1%/}/topics/$2/raw?timeout_ms=$deadline_ms"
shift 2

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

stop() {
  echo "$2" >&2
  exit "$1"
}

send() {
  local value=$1 attempt status answer wait in_doubt=false request_key
  request_key=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
  # From a file, the bearer key stays out of the list of processes.
  {
    echo 'Content-Type: application/octet-stream'
    echo "Idempotency-Key: $request_key"
    [[ -z ${ACKGATE_KEY:-} ]] || echo "Authorization: Bearer $ACKGATE_KEY"
  } >"$scratch/request"

  for ((attempt = 1; attempt <= attempts; attempt++)); do
    ((attempt == 1)) || sleep "${wait:-1}"
    # Do not add --retry: it would hide an attempt that may have been written.
    if status=$(printf %s "$value" | curl --silent --show-error --max-time $timeout_s \
      --header "@$scratch/request" --data-binary @- --write-out '%{http_code}' \
      --dump-header "$scratch/headers" --output "$scratch/answer" "$url"); then
      [[ $status != 2?? ]] || return 0
      answer="$status $(<"$scratch/answer")"
      wait=$(tr -d '\r' <"$scratch/headers" | sed -nE 's/^[Rr]etry-[Aa]fter: *([0-9]+)$/\1/p')
    else
      answer='no answer' wait=1
    fi

    if [[ $answer != *'"outcome":"not_written"'* ]]; then
      in_doubt=true # a later not_written speaks only of its own attempt
    elif [[ ! $status =~ ^(408|429|503|504)$ ]]; then
      break
    fi
  done
  if $in_doubt; then
    stop $unknown "unknown: '$value' may be in Kafka, with Idempotency-Key $request_key: $answer"
  fi
  stop $not_written "not written: '$value': $answer"
}

for value; do
  send "$value"
done
