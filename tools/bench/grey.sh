#!/bin/bash
# `make bench PARTS=grey`: the bytes and CPU time of grey prints beside other codecs, as Markdown.
# Usage: grey.sh FOLDER, which holds grey prints, or the bench set as grey/SET/FINGER_1.tif.
# Every codec is run as a command on each print in turn, and every file must decode.
set -euo pipefail
shopt -s inherit_errexit nullglob
export LC_ALL=C

[ -d "${1-}" ] || { echo "usage: $0 FOLDER" >&2 && exit 2; }
prints=("$1"/grey/fvc200[24]-db[123]/1{0[6-9],1[0]}_1.ti[f])
((${#prints[@]})) || mapfile -d '' prints < <(
    find -L "$1" -type f ! -name '.*' -regextype posix-extended \
        -iregex '.*\.(p[gn]m|png|tiff?|bmp)' -print0 | sort -z
)
((${#prints[@]})) || { echo "$0: no images in '$1'" >&2 && exit 2; }
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# to_KIND PGM FILE [LEVEL] codes an image, and from_KIND FILE PGM decodes it.
to_png() { pnmtopng "$1" >"$2" && optipng -quiet -o2 "$2"; }
from_png() { pngtopnm "$1" >"$2"; }
to_jls() { jpeg -ls 0 -c "$1" "$2"; }
from_jls() { jpeg "$1" "$2"; }
to_jp2() { opj_compress -i "$1" -o "$2"; }
from_jp2() { opj_decompress -i "$1" -o "$2"; }
to_jxl() { cjxl --quiet --num_threads=0 -d 0 -e 9 "$1" "$2"; }
from_jxl() { djxl --quiet --num_threads=0 "$1" "$2"; }
to_rdz() { ridgez compress -j 1 --level "$3" -c "$1" >"$2"; }
from_rdz() { ridgez decompress -j 1 -c "$1" >"$2"; }

codecs=()
# add_codec NAME:KIND[:LEVEL] PACKAGES PROGRAM...
add_codec() {
    if type -P "${@:3}" >/dev/null; then
        codecs+=("$1")
    else
        echo "Skipped ${1%%:*} (Debian: $2)." >>"$work/skipped"
    fi
}
add_codec 'JPEG XL:jxl' libjxl-tools cjxl djxl
add_codec 'PNG:png' 'netpbm optipng' pnmtopng optipng
add_codec 'JPEG-LS:jls' libjpeg-tools jpeg
add_codec 'JPEG 2000:jp2' libopenjp2-tools opj_compress opj_decompress
codecs+=('ridgez fast:rdz:fast' 'ridgez default:rdz:default' 'ridgez best:rdz:best')

# Prints the user and system seconds of a command, whose own words show only if it fails.
seconds() {
    local TIMEFORMAT='%3U:%3S'
    { time "$@" >"$work/log" 2>&1; } 2>&1 || { cat "$work/log" >&2 && false; }
}

as_plain_pgm() {
    ridgez convert -q -f --strip -o "$2" "$1"
}

for print in "${prints[@]}"; do
    as_plain_pgm "$print" "$work/print.pgm"
    for codec in "${codecs[@]}"; do
        IFS=: read -r name kind level <<<"$codec"
        file=$work/coded.$kind
        encoding=$(seconds "to_$kind" "$work/print.pgm" "$file" "$level")
        decoding=$(seconds "from_$kind" "$file" "$work/decoded.pgm")
        as_plain_pgm "$work/decoded.pgm" "$work/again.pgm"
        cmp -s "$work/again.pgm" "$work/print.pgm" ||
            { echo "$0: $name changed the pixels of $print" >&2 && exit 1; }
        echo "$name:$(wc -c <"$file"):$encoding:$decoding"
    done
done >"$work/figures"

printf '\n### Grey prints\n\n%d prints; CPU time of one command a print, start-up included.\n\n' \
    ${#prints[@]}
printf '| Codec | Bytes | Ratio | Encoding, ms | Decoding, ms | Ratio |\n|---|--:|--:|--:|--:|--:|\n'
awk -F: '
    !($1 in bytes) { names[count++] = $1 }
    { bytes[$1] += $2; encoding[$1] += 1000 * ($3 + $4); decoding[$1] += 1000 * ($5 + $6) }
    END {
        first = names[0]
        for (i = 0; i < count; i++) {
            name = names[i]
            printf "| %s | %d | %.3f | %.0f | %.0f | %.2f |\n", name, bytes[name],
                bytes[name] / bytes[first], encoding[name], decoding[name],
                decoding[name] / (decoding[first] ? decoding[first] : 1)
        }
    }' "$work/figures"
[ ! -e "$work/skipped" ] || { echo && cat "$work/skipped"; }
