# This file sets up the shell that runs one page's examples. The test sets PROGRAM, SCRATCH,
# API_ADDRESS and ADMIN_ADDRESS.
set -o pipefail

# refuse fails a command that would reach for anything but the page's own server.
refuse() {
  echo "This command does not use ackgate --dev at localhost:8080. Put it in an sh block." >&2
  return 1
}

curl() {
  case "$*" in
    *localhost:* | *"$ADMIN_ADDRESS"*) command curl "$@" ;;
    *) refuse ;;
  esac
}

ackgate() {
  case "$*" in
    *--help | --version | help* | keygen*) "$PROGRAM" "$@" ;;
    --dev*) start_server "$@" ;;
    *) refuse ;;
  esac
}

# start_server runs the program in the background, in place of the server that ran before. A reader
# uses another terminal for it.
start_server() {
  stop_server
  "$PROGRAM" "$@" --listen "$API_ADDRESS" --admin-listen "$ADMIN_ADDRESS" &>"$SCRATCH/server.log" &
  server_id=$!
  # --disable ignores the .curlrc of the examples, whose fail-with-body cannot be used with --fail.
  until curl --disable --fail --output /dev/null "$ADMIN_ADDRESS/readyz" 2>/dev/null; do
    if ! kill -0 "$server_id" 2>/dev/null; then
      cat "$SCRATCH/server.log" >&2
      return 1
    fi
    sleep 0.05
  done
  set_registry "$@"
}

# set_registry puts the address of the server's own schema registry in REGISTRY, as a reader does by
# hand. The server prints that address just after it becomes ready, so this waits for the line.
set_registry() {
  REGISTRY=
  case "$*" in
    *--schema-registry* | *--log-format*) return ;; # With these flags, it may print no such line.
  esac
  until grep -q 'The schema registry at' "$SCRATCH/server.log"; do
    sleep 0.05
  done
  REGISTRY=$(sed -n 's|.*The schema registry at http://127.0.0.1:\([0-9]*\).*|http://localhost:\1|p' "$SCRATCH/server.log")
}

stop_server() {
  if [[ -n $server_id ]]; then
    kill -KILL "$server_id"
    wait "$server_id"
  fi 2>/dev/null
  server_id=
}
