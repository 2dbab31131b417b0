#!/usr/bin/env bash
# Usage: assemble.sh PROGRAMS ROOT
# Fills ROOT with the image's files: the two programs, their licences and libraries, and the
# trusted authorities. age-plugin-eccd is left out, since the image has no age to run it.
set -euo pipefail
programs=$1 root=$2

install -D -s -t "$root/usr/bin" "$programs/eccd" "$programs/eccctl"
ldd "$programs/eccd" "$programs/eccctl" | grep -oP '/\S+(?= \(0x)' | sort -u |
    xargs cp --parents --dereference -t "$root"
install -D -m 644 -t "$root/usr/share/doc/eccd" "$(dirname "$0")"/../../LICENSE-*
cp --parents /etc/ssl/certs/ca-certificates.crt "$root"
echo 'eccd:x:65532:65532::/var/lib/eccd:' >"$root/etc/passwd"
echo 'eccd:x:65532:' >"$root/etc/group"
install -d "$root/var/lib"
install -d -m 700 -o 65532 -g 65532 "$root/var/lib/eccd"
