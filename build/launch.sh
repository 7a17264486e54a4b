#!/bin/sh
# The package's command. Bun installs from a git URL without running `prepare`, so there the first run builds.
root=$(dirname "$(dirname "$(readlink -f "$0")")")
[ -x "$root/dist/glovebox" ] || npm_config_user_agent='' bash "$root/build/prepare.sh" </dev/null >&2 || exit 5
exec "$root/dist/glovebox" "$@"
