#!/usr/bin/env bash
# What compose.yaml runs: instance 1 and the live view, until the container is stopped.
set -euo pipefail

if [ ! -w ~/glovebox/files ]; then
  echo "error: the container's user, $(id -u), cannot write to the shared folder" >&2
  echo "Let that user write to it. Under rootless Podman, put USERNS=keep-id:uid=1000,gid=1000 in deploy/.env." >&2
  exit 4
fi

# A browser that is killed with its container loses its last cookies, so the instances are closed first.
trap 'glovebox stop --all' EXIT
trap 'exit 0' TERM INT

glovebox start-display
glovebox view --all-interfaces --port "$VIEW_PORT" --no-open &
wait $!
