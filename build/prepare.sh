#!/usr/bin/env bash
# The package is the built binary alone, so packing it or installing it from a git URL builds first. `bun install` runs
# this too, and needs no build.
set -euo pipefail
[[ ${npm_config_user_agent:-} != bun/* || ${npm_command:-} == pack ]] || exit 0
export NO_PACKAGES=1
. "$(dirname "$0")/setup.sh"
build_if_stale
