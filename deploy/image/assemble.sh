#!/bin/sh
# Usage: assemble.sh EXECUTABLE ROOT
# Writes the image's files: ROOT/cudawhy, which needs nothing outside itself, and so also works
# when it is copied to /cudawhy in another image. EXECUTABLE and the busybox on PATH must be static.
set -eu
executable=$1
folder=$2/cudawhy
here=$(dirname "$0")

busybox=$(command -v busybox)
for program in "$executable" "$busybox"; do
    if ldd "$program" >/dev/null 2>&1; then
        echo "assemble.sh: $program is not static" >&2
        exit 1
    fi
done

umask 022
mkdir -p "$folder/bin"
install -m 755 "$executable" "$folder/bin/cudawhy"
install -m 755 "$busybox" "$folder/bin/busybox"
for name in sh cat cp date mv rm sleep; do
    ln -sf busybox "$folder/bin/$name"
done
for name in check-node publish gate-job detect-problem; do
    install -m 755 "$here/$name.sh" "$folder/bin/$name"
done
install -m 644 "$here/node-problem-detector.json" "$folder"
