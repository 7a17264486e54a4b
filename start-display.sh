#!/usr/bin/env bash
# Builds glovebox if need be, and starts instance 1. It takes the arguments of `glovebox start-display`.
set -euo pipefail
. "$(dirname "$0")/build/setup.sh"
build_if_stale
as_owner "$ROOT/dist/glovebox" start-display "$@"
