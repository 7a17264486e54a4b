#!/usr/bin/env bash
# The package is the built binary and the library, so packing it or installing it from a git URL builds first.
# `bun install` in a clone runs this too, and needs no build.
set -euo pipefail
[[ ${npm_config_user_agent:-} != bun/* || ${npm_command:-} == pack || $PWD == */node_modules/* ]] || exit 0
export NO_PACKAGES=1
. "$(dirname "$0")/setup.sh"
build_if_stale
need_bun
as_owner bun "$ROOT/build/library-types.ts" >&2

# For `npm install -g GIT_URL`, npm first links its temporary clone into the prefix, and would then unpack the package
# through that link, onto the files that it is still packing. The link is swapped for a folder just before.
link=${npm_config_global_prefix:-}/lib/node_modules/glovebox
if [[ $ROOT == */_cacache/tmp/git-clone* && -z ${_PACOTE_NO_PREPARE_:-} && -L $link && $link -ef $ROOT ]]; then
  rm "$link"
  mkdir "$link"
fi
