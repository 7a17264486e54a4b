#!/usr/bin/env bash
set -euo pipefail

usage() {
  cat <<'END'
Usage: install.sh [--demo] [--from FILE_OR_URL [--sha256 HEX]] [--bin-dir FOLDER] [ARGUMENTS OF glovebox install]

Builds glovebox, puts it on your PATH and runs `glovebox install`.

  --demo              Run `glovebox demo` afterwards
  --from FILE_OR_URL  Install a released binary in place of building. It must match the SHA256SUMS beside it
  --sha256 HEX        The checksum to match, in place of SHA256SUMS
  --bin-dir FOLDER    Where the binary goes: /usr/local/bin for root, else ~/.local/bin

For example: ./install.sh local --client claude-code
END
}
fail() { printf 'error: %s\n' "$1" >&2; exit "${2:-5}"; }

demo='' from='' sum='' bin_dir='' dry='' rest=()
while [ $# -gt 0 ]; do
  case $1 in
    -h | --help) usage; exit ;;
    --demo) demo=1 ;;
    --from=* | --sha256=* | --bin-dir=*) set -- "${1%%=*}" "${1#*=}" "${@:2}"; continue ;;
    --from | --sha256 | --bin-dir)
      [ -n "${2:-}" ] || fail "$1 needs a value" 2
      case $1 in --from) from=$2 ;; --sha256) sum=$2 ;; *) bin_dir=$2 ;; esac
      shift ;;
    --dry-run) dry=1 NO_PACKAGES=1; rest+=("$1") ;;
    --no-packages) NO_PACKAGES=1; rest+=("$1") ;;
    *) rest+=("$1") ;;
  esac
  shift
done
[ "$(uname -s)" = Linux ] || fail "glovebox runs on Linux only"
[ -z "$sum" ] || [ -n "$from" ] || fail "--sha256 goes with --from" 2
[ -n "$bin_dir" ] || if [ "$EUID" = 0 ]; then bin_dir=/usr/local/bin; else bin_dir=$HOME/.local/bin; fi

fetch() {
  case $1 in
    http://* | https://*)
      if command -v curl >/dev/null; then curl -fsSL --connect-timeout 30 -o "$2" -- "$1"; else wget -q -T 30 -O "$2" -- "$1"; fi ;;
    *) cp -- "${1#file://}" "$2" ;;
  esac
}

# This branch needs no other file of the checkout, so that the script can be handed out beside a release.
if [ -n "$from" ]; then
  work=$(mktemp -d)
  trap 'rm -rf "$work"' EXIT
  address=${from%%\?*}
  name=$(basename -- "$address")
  fetch "$from" "$work/download" || fail "cannot get $from" 3
  if [ -z "$sum" ]; then
    fetch "${address%"$name"}SHA256SUMS" "$work/sums" || fail "there is no SHA256SUMS beside $name. Put it there, or pass --sha256." 3
    sum=$(tr -d '\r' <"$work/sums" | NAME=$name awk '$2 == ENVIRON["NAME"] || $2 == "*" ENVIRON["NAME"] { print $1; exit }')
    [ -n "$sum" ] || fail "SHA256SUMS does not list $name. Keep the file's own name, or pass --sha256." 3
  fi
  [ "$(sha256sum <"$work/download" | cut -d' ' -f1)" = "${sum,,}" ] || fail "$name does not match its checksum, and was not installed. Download it again." 4
  [ -z "$dry" ] || { echo "$name matches its checksum. Would install it as $bin_dir/glovebox." >&2; exit; }
  binary=$work/glovebox
  case $name in *.gz) gzip -dc "$work/download" >"$binary" ;; *) mv "$work/download" "$binary" ;; esac
else
  # shellcheck source=build/setup.sh
  . "$(dirname "$0")/build/setup.sh"
  binary=$ROOT/dist/glovebox
  if [ -n "$dry" ]; then
    say "Would build dist/glovebox if it is out of date, and install it as $bin_dir/glovebox."
    [ ! -x "$binary" ] || exec "$binary" install "${rest[@]}"
    exit
  fi
  build_if_stale
fi

# By rename, so that running instances keep their file, and only once it is known to run here.
mkdir -p "$bin_dir"
bin_dir=$(cd "$bin_dir" && pwd)
draft=$bin_dir/.glovebox.$$
if ! { install -m 755 "$binary" "$draft" && "$draft" --version >/dev/null 2>&1; }; then
  rm -f "$draft"
  fail "the binary cannot be written to $bin_dir or does not run on this $(uname -m) machine. Nothing was changed."
fi
mv -f "$draft" "$bin_dir/glovebox"
echo "Installed $bin_dir/glovebox" >&2
[[ :$PATH: == *:$bin_dir:* ]] || echo "$bin_dir is not on your PATH. Add it: export PATH=\"$bin_dir:\$PATH\"" >&2

"$bin_dir/glovebox" install "${rest[@]}"
if [ -n "$demo" ]; then
  as=()
  if [ "$EUID" = 0 ] && [ "${SUDO_USER:-root}" != root ] && [[ ${SUDO_COMMAND:-} == *install* ]]; then as=(runuser -u "$SUDO_USER" --); fi
  "${as[@]}" "$bin_dir/glovebox" demo
fi
