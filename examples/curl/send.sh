#!/usr/bin/env bash
# Writes each VALUE to Kafka through ackgate, and resends only when that is safe.
# It sends one record a request, so the outcome is never "partial".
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
  local value=$1 attempt status answer wait
  # From a file, the key stays out of the list of processes.
  {
    echo 'Content-Type: application/octet-stream'
    [[ -z ${ACKGATE_KEY:-} ]] || echo "Authorization: Bearer $ACKGATE_KEY"
  } >"$scratch/request"

  for ((attempt = 1; ; attempt++)); do
    # Do not add --retry: it also resends what may have been written.
    status=$(printf %s "$value" | curl --silent --show-error --max-time $timeout_s \
      --header "@$scratch/request" --data-binary @- --write-out '%{http_code}' \
      --dump-header "$scratch/headers" --output "$scratch/answer" "$url") ||
      stop $unknown "unknown: '$value' may be in Kafka: no answer"
    answer=$(<"$scratch/answer")

    [[ $status != 2?? ]] || return 0
    [[ $answer == *'"outcome":"not_written"'* ]] ||
      stop $unknown "unknown: '$value' may be in Kafka: $status $answer"
    if [[ ! $status =~ ^(408|429|503|504)$ ]] || ((attempt == attempts)); then
      stop $not_written "not written: '$value': $status $answer"
    fi
    wait=$(tr -d '\r' <"$scratch/headers" | sed -nE 's/^[Rr]etry-[Aa]fter: *([0-9]+)$/\1/p')
    sleep "${wait:-1}"
  done
}

for value; do
  send "$value"
done
