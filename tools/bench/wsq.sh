#!/bin/bash
# `make bench PARTS=wsq`: the bytes and CPU time of recompressing WSQ files, as Markdown.
# Usage: wsq.sh FOLDER. Each folder within it that has WSQ files is a set, unless it is under train/.
# A set is coded by one command on one thread, and every file must come back. Times are against
# turning the same files into PGM, by the ridgez program that BASELINE names, or else by this one.
set -euo pipefail
shopt -s inherit_errexit nullglob nocaseglob
export LC_ALL=C

[ -d "${1-}" ] || { echo "usage: $0 FOLDER" >&2 && exit 2; }
top=$1
[ ! -d "$top/wsq" ] || top=$top/wsq
mapfile -d '' sets < <(
    cd "$top" && find -L . -name train -prune -o -type f -iname '*.wsq' -printf '%h\0' | sort -zu
)
((${#sets[@]})) || { echo "$0: no WSQ files in '$1'" >&2 && exit 2; }
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# least_seconds OUT_DIR COMMAND...: the least CPU time of a few runs, each into an empty folder.
least_seconds() {
    local TIMEFORMAT='%3U %3S' out=$1
    shift
    for _ in 1 2 3 4 5; do
        rm -rf "$out"
        { time "$1" "$2" -q -j 1 --out-dir "$out" "${@:3}" 2>&3; } 3>&2 2>&1
    done | awk 'NR == 1 || $1 + $2 < least { least = $1 + $2 } END { print least + 0.0005 }'
}

printf '\n### WSQ files\n\n'
printf '| Set | Files | Level | Bytes | Ratio | Decoding | Encoding over decoding |\n'
printf '|---|--:|---|--:|--:|--:|--:|\n'
for set in "${sets[@]}"; do
    files=("$top/$set"/*.wsq)
    converting=$(least_seconds "$work/pgm" "${BASELINE:-ridgez}" convert --format pgm "${files[@]}")
    for level in fast default; do
        encoding=$(least_seconds "$work/streams" ridgez compress --level $level "${files[@]}")
        decoding=$(least_seconds "$work/back" ridgez decompress "$work"/streams/*)
        for file in "${files[@]}"; do
            cmp "$file" "$work/back/${file##*/}" >&2
        done
        SET=${set#./} awk -v files=${#files[@]} -v level=$level \
            -v before="$(cat "${files[@]}" | wc -c)" -v after="$(cat "$work"/streams/* | wc -c)" \
            -v converting="$converting" -v encoding="$encoding" -v decoding="$decoding" 'BEGIN {
            printf "| %s | %d | %s | %d | %.3f | %.1fx | %.2f |\n", ENVIRON["SET"], files, level,
                after, after / before, decoding / converting, encoding / decoding }'
    done
done
