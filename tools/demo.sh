#!/bin/sh
# Installs what is missing, builds, and takes the corpus through compression and back.
set -eu
cd "$(dirname "$0")/.."
. tools/setup.sh

install_packages build formats
build "$@"

ridgez=$BUILD/ridgez
out=$BUILD/demo
rm -rf "$out"
"$ridgez" compress --out-dir "$out/streams" corpus/prints/*.png
"$ridgez" decompress --out-dir "$out/restored" "$out"/streams/*.rdz

row() {
    printf '%-12s %10s %13s  %s\n' "$@"
}

echo
row Print 'PNG bytes' 'ridgez bytes' 'Round trip'
count=0 png_total=0 stream_total=0
for print in corpus/prints/*.png; do
    name=${print##*/}
    if ! cmp -s "$print" "$out/restored/$name"; then
        echo "$name did not come back the same" >&2
        exit 1
    fi
    png=$(($(wc -c <"$print"))) stream=$(($(wc -c <"$out/streams/$name.rdz")))
    row "$name" $png $stream exact
    count=$((count + 1)) png_total=$((png_total + png)) stream_total=$((stream_total + stream))
done
row Total $png_total $stream_total "all $count exact"

echo
echo "These synthetic prints take $(((200 * stream_total / png_total + 1) / 2))% of their size as PNG."
echo "The program is $ridgez, and what it wrote is in $out/."
