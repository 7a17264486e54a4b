#!/usr/bin/env bash
# Sets up a Debian or Ubuntu machine, builds, and runs every check. Arguments name test files to run in place of all.
set -euo pipefail
cd "$(dirname "$0")/.."
. build/setup.sh

PACKAGES=(
  # What glovebox runs on.
  xvfb xserver-xephyr openbox dbus at-spi2-core xdg-utils file
  fonts-dejavu-core fonts-liberation fonts-noto-color-emoji adwaita-icon-theme
  # Apps to drive.
  weston wl-clipboard foot
  default-jdk libatk-wrapper-java libatk-wrapper-java-jni tk libatk-adaptor libgail-common gtk2.0-examples
  xterm thunar mousepad featherpad qt5ct gtk-3-examples gtk-4-examples
  python3-gi gir1.2-gtk-3.0 gir1.2-gtk-4.0 python3-pyqt5 python3-pip
  # Independent witnesses, and what the tests run.
  xdotool xclip scrot ffmpeg pulseaudio-utils tesseract-ocr x11-utils x11-xkb-utils xauth wmctrl bubblewrap procps iproute2 ca-certificates curl zsh fish openssh-client
  # Apps that hand over to a running copy, and container engines.
  libreoffice-writer libreoffice-calc libreoffice-gtk3 podman uidmap slirp4netns mmdebstrap debian-archive-keyring openssl
)

# Ubuntu has Chromium and Firefox only as snaps, which run in no container and cannot use the tests' folders in /tmp.
install_if_offered() {
  apt_update
  if LC_ALL=C apt-cache policy "$1" | grep 'Candidate: [0-9]' >/dev/null; then apt_install "$1"; fi
}

has_chromium() { (PATH=/usr/local/bin:/usr/bin:/bin && { chromium --version || google-chrome --version; }) >/dev/null 2>&1; }

need_chromium() {
  has_chromium || install_if_offered chromium
  has_chromium && return
  say "apt does not offer Chromium, so Google Chrome's .deb is installed, by Playwright's installer."
  as_root bash node_modules/playwright-core/bin/reinstall_chrome_stable_linux.sh >&2 && has_chromium ||
    die "Google Chrome did not install. Install its .deb, or Chromium's, then run this again." 3
}

need_firefox() {
  has firefox-esr || [ -x .tools/firefox/bin/firefox ] || install_if_offered firefox-esr
  if has firefox-esr || [ -x .tools/firefox/bin/firefox ]; then return; fi
  say "apt does not offer firefox-esr, so conda-forge's Firefox is fetched into .tools/firefox"
  as_owner /usr/bin/python3 -m pip install --quiet --upgrade --target .tools/rattler py-rattler==0.28.0 >&2 &&
    as_owner env PYTHONPATH=.tools/rattler /usr/bin/python3 test/support/install-from-conda.py firefox "$ROOT/.tools/firefox" ||
    die "Firefox did not install. Install firefox-esr from Mozilla's apt repository, then run this again." 3
}

# Docker's own packages hold runc and the client, and apt would remove them to install Debian's. Debian 13 has the
# client in a package of its own.
need_container_tools() {
  has runc || [ -x /usr/sbin/runc ] || apt_install runc
  has docker || install_if_offered docker-cli
  has docker || apt_install docker.io
}

# Installing openssh-server would start a service, now and at each boot. So it is only unpacked, into .tools/sshd.
need_sshd() {
  local folder=.tools/sshd
  if ! as_owner "$folder/usr/sbin/sshd" -V 2>/dev/null; then
    say "Unpacking openssh-server into $folder"
    apt_update
    as_owner rm -rf "$folder"
    as_owner mkdir -p "$folder"
    (cd "$folder" && as_owner apt-get -qq download openssh-server && as_owner dpkg-deb --extract openssh-server_*.deb .) >&2
    as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -y --no-install-recommends -o DPkg::Lock::Timeout=300 \
      satisfy "$(dpkg-deb --field "$folder"/openssh-server_*.deb Depends | tr , '\n' | grep '^ *lib' | paste -sd,)" >/dev/null
  fi
}

# glovebox unpacks it, since the package would enable a service. Its settings go to a folder that is thrown away.
need_pulseaudio() {
  has pulseaudio || [ -x /usr/local/lib/glovebox/pulseaudio/usr/bin/pulseaudio ] && return
  local home
  home=$(mktemp -d)
  as_root env -u SUDO_USER GLOVEBOX_HOME="$home" XDG_CACHE_HOME="$home" dist/glovebox install --sound --yes >&2
  as_root rm -rf "$home"
}

need_user_namespaces() {
  bwrap --dev-bind / / --unshare-net true ||
    die "bubblewrap cannot run here, and many tests need it. For the fix, run: dist/glovebox check --isolation sandbox" 4
}

has apt-get || die "this script installs with apt. Elsewhere, install the like of ${PACKAGES[*]}, then run: bun install && bun run build && bun test --timeout 120000" 3
apt_install "${PACKAGES[@]}"
need_container_tools
build
need_chromium
need_firefox
need_sshd
need_pulseaudio
need_user_namespaces

passed=0 failed=0
check() {
  say "== $*"
  if as_owner "$@"; then passed=$((passed + 1)); else failed=$((failed + 1)); fi
}
check bun run lint
check bun run types
check bun run imports
check bun run docs --check
check bun run notices --check

reports=$(mktemp -d)
trap 'rm -rf "$reports"' EXIT
# A crash, or an error between tests, fails the run with no failed test to its name.
run_tests() {
  local report=$reports/$1
  shift
  NO_COLOR=1 bun test --timeout 120000 "$@" 2>&1 | tee "$report" || grep -qE '^ *[1-9][0-9]* fail$' "$report" || echo "1 fail" >>"$report"
}
if [ $# -gt 0 ]; then
  run_tests chosen "$@"
else
  # These spend most of their time building an image, so they run beside the others. Tests wait for a third of their
  # time, so two of the other files run at once.
  containers=./test/isolation/container.test.ts
  # Long typing takes both cores, and must end within a call's limit.
  typing=./test/e2e/keyboard.test.ts
  run_tests typing "$typing"
  run_tests containers "$containers" >/dev/null &
  mapfile -t others < <(find ./test -name '*.test.ts' ! -path "$containers" ! -path "$typing")
  run_tests others --parallel=2 "${others[@]}"
  wait
  cat "$reports/containers"
fi
count() { cat "$reports"/* | awk -v word="$1" 'NF == 2 && $1 ~ /^[0-9]+$/ && $2 == word { sum += $1 } END { print sum + 0 }'; }
passed=$((passed + $(count pass)))
failed=$((failed + $(count fail)))
echo "$passed passed, $failed failed"
[ "$failed" = 0 ]
