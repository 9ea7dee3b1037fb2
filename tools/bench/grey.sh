#!/bin/bash
# `make bench PARTS=grey`: the bytes and CPU time of grey prints beside other codecs, as Markdown.
# Usage: grey.sh FOLDER, which holds grey prints, or the bench set as grey/SET/FINGER_1.tif.
# Every codec is run as a command on each print in turn, and every file must decode. Then the prints
# are stacked into one strip, on which the time that a command takes to start does not count.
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

# fewest_seconds RUNS COMMAND...: the CPU seconds of the quickest run.
fewest_seconds() {
    for ((run = 0; run < $1; run++)); do
        seconds "${@:2}"
    done | awk -F: 'NR == 1 || $1 + $2 < least { least = $1 + $2 } END { print least }'
}

# measure PGM DECODINGS: a line for each codec, with its bytes and its seconds in both directions.
measure() {
    local codec name kind level file encoding decoding
    for codec in "${codecs[@]}"; do
        IFS=: read -r name kind level <<<"$codec"
        file=$work/coded.$kind
        encoding=$(fewest_seconds 1 "to_$kind" "$1" "$file" "$level")
        decoding=$(fewest_seconds "$2" "from_$kind" "$file" "$work/decoded.pgm")
        as_plain_pgm "$work/decoded.pgm" "$work/again.pgm"
        cmp -s "$work/again.pgm" "$1" ||
            { echo "$0: $name changed the pixels of ${1##*/}" >&2 && exit 1; }
        echo "$name:$(wc -c <"$file"):$encoding:$decoding"
    done
}

# table FIGURES: the sums for each codec, and their ratios to those of the first.
table() {
    echo '| Codec | Bytes | Ratio | Encoding, ms | Decoding, ms | Ratio |'
    echo '|---|--:|--:|--:|--:|--:|'
    awk -F: '
        !($1 in bytes) { names[count++] = $1 }
        { bytes[$1] += $2; encoding[$1] += 1000 * $3; decoding[$1] += 1000 * $4 }
        END {
            first = names[0]
            for (i = 0; i < count; i++) {
                name = names[i]
                printf "| %s | %d | %.3f | %.0f | %.0f | %.2f |\n", name, bytes[name],
                    bytes[name] / bytes[first], encoding[name], decoding[name],
                    decoding[name] / (decoding[first] ? decoding[first] : 1)
            }
        }' "$1"
}

pages=()
for print in "${prints[@]}"; do
    pages+=("$work/${#pages[@]}-${print##*/}.pgm")
    as_plain_pgm "$print" "${pages[-1]}"
    measure "${pages[-1]}" 1
done >"$work/figures"
printf '\n### Grey prints\n\n%d prints; CPU time of one command a print, start-up included.\n\n' \
    ${#prints[@]}
table "$work/figures"

if type -P pnmcat >/dev/null; then
    # The strip takes as many prints as fit in the height that ridgez allows.
    mapfile -t pages < <(
        for page in "${pages[@]}"; do echo "$(sed -n '2 { s/.* //p; q }' "$page") $page"; done |
            awk '(rows += $1) <= 65535 { sub(/^[0-9]+ /, ""); print }'
    )
    pnmcat -white -topbottom -jleft "${pages[@]}" >"$work/stacked.pgm"
    as_plain_pgm "$work/stacked.pgm" "$work/strip.pgm"
    measure "$work/strip.pgm" 3 >"$work/figures"
    printf '\n%d prints as one strip, with white to the right of the narrower ones.' ${#pages[@]}
    printf ' The decoding time is the least of three.\n\n'
    table "$work/figures"
else
    echo 'Skipped the strip (Debian: netpbm).' >>"$work/skipped"
fi
[ ! -e "$work/skipped" ] || { echo && cat "$work/skipped"; }
