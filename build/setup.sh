# shellcheck shell=bash
# Sourced by install.sh, start-display.sh and test/run.sh: packages, Bun and the build.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
BUN_VERSION=1.5.0

say() { printf '%s\n' "$*" >&2; }
die() { say "error: $1"; exit "${2:-5}"; }
has() { command -v "$1" >/dev/null 2>&1; }

# Without a terminal, sudo must fail rather than ask.
as_root() {
  if [ "$EUID" = 0 ]; then "$@"
  elif ! has sudo; then die "there is no sudo. As root, run: $*" 4
  elif [ -t 0 ]; then sudo "$@"
  else sudo -n "$@"
  fi
}

# Under sudo, what is written into somebody's checkout or home stays theirs.
under_sudo() { [ "$EUID" = 0 ] && [ "${SUDO_USER:-root}" != root ] && [ "$(stat -c %U "$ROOT")" = "$SUDO_USER" ]; }
as_owner() { if under_sudo; then runuser -u "$SUDO_USER" -- env "PATH=$PATH" "$@"; else "$@"; fi; }

apt_update() {
  [ -n "${APT_UPDATED:-}" ] || as_root apt-get -qq -o DPkg::Lock::Timeout=300 update >&2 || return
  APT_UPDATED=1
}

apt_install() {
  local name missing=()
  for name; do
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$name" 2>/dev/null)" = installed ] || missing+=("$name")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  say "Installing ${missing[*]}"
  apt_update || return
  as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -y --no-install-recommends \
    -o DPkg::Lock::Timeout=300 -o Dpkg::Use-Pty=0 install "${missing[@]}" >/dev/null
}

bun_is_recent() { has bun && printf '%s\n' "$BUN_VERSION" "$(bun --version 2>/dev/null)" | sort -CV; }

# A missing or older Bun is fetched into .tools, so that the user's own is left alone.
need_bun() {
  bun_is_recent && return
  PATH="$ROOT/.tools/bun/node_modules/.bin:$PATH"
  bun_is_recent && return
  if ! has npm; then
    has apt-get || die "Bun $BUN_VERSION or npm is needed to build. Install either, then run this again." 3
    apt_install ca-certificates npm
  fi
  say "Fetching Bun $BUN_VERSION into .tools/bun"
  as_owner mkdir -p "$ROOT/.tools/bun"
  as_owner npm install --prefix "$ROOT/.tools/bun" --global=false --no-audit --no-fund --loglevel=error "bun@$BUN_VERSION" >&2
  hash -r
  bun_is_recent || die "Bun did not install. Get it from https://bun.sh, then run this again."
}

build() {
  need_bun
  # The build embeds these where they are installed, and else npm's slower data.
  if has apt-get && [ -z "${NO_PACKAGES:-}" ]; then
    (apt_install tesseract-ocr-eng tesseract-ocr-slv) || say "Going on without the faster OCR data."
  fi
  say "Building dist/glovebox"
  (cd "$ROOT" && as_owner bun install --frozen-lockfile --ignore-scripts --silent && as_owner bun build/compile.ts) >&2
}

build_if_stale() {
  local binary=$ROOT/dist/glovebox
  [ -x "$binary" ] && [ -z "$(cd "$ROOT" && find src build skills ./*.json ./*.md bun.lock -newer "$binary" -print -quit)" ] || build
}
