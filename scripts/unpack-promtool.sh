#!/usr/bin/env bash
# Puts Debian's promtool in a folder. Before Debian 13 it comes only with the Prometheus server,
# which would start if it were installed.
#   unpack-promtool.sh FOLDER
set -euo pipefail
mkdir -p "$1"
cd "$1"
[ ! -x promtool ] || exit 0

download() { apt-get download -qq promtool 2>/dev/null || apt-get download -qq prometheus; }
download || { apt-get update -qq && download; }
dpkg-deb --fsys-tarfile prom*.deb | tar -x --strip-components=3 ./usr/bin/promtool
rm prom*.deb
