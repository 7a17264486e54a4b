# The image of `container` instances, built by `glovebox install --container`. Any base with apt and a Chromium package
# will do. glovebox itself is mounted in at each start, so an upgrade needs no new image.
ARG BASE=debian:bookworm-slim
FROM ${BASE}

RUN export DEBIAN_FRONTEND=noninteractive \
 && apt-get update \
 && apt-get install -y --no-install-recommends \
      tini xvfb openbox dbus at-spi2-core xdg-utils file ca-certificates curl tzdata \
      fonts-dejavu-core fonts-liberation fonts-noto-color-emoji chromium xterm libnss-wrapper \
      weston wl-clipboard foot \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*

# For GLOVEBOX_SOUND. Nothing here starts its services.
RUN export DEBIAN_FRONTEND=noninteractive \
 && apt-get update \
 && apt-get install -y --no-install-recommends pulseaudio \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*

# Root has no capabilities here. So apt can neither become its own user nor enter that user's folders, and xterm gives
# up when it cannot set root's groups. It tries that only for a user with an entry, so it alone is shown none.
RUN echo 'APT::Sandbox::User "root";' > /etc/apt/apt.conf.d/90glovebox \
 && rm -rf /var/cache/apt/archives/partial \
 && printf '%s\n' '#!/bin/sh' 'export NSS_WRAPPER_PASSWD=/dev/null NSS_WRAPPER_GROUP=/dev/null' \
      'exec ld.so --preload libnss_wrapper.so /usr/bin/xterm "$@"' > /usr/local/bin/xterm \
 && chmod 755 /usr/local/bin/xterm \
 && install -d -m 1777 /glovebox/home
