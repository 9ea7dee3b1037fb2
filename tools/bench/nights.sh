#!/bin/bash
# The time of an unchanged `add`, and of the commands like it, as Markdown.
# Usage: nights.sh FOLDER... Each folder is packed at the fast level, and so is one of 20,000 tiny
# files. Times are against sha256sum on the files and the archive, all on one thread and cached.
set -euo pipefail
shopt -s inherit_errexit
export LC_ALL=C

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
archive=$work/a.rdza

# least_seconds COMMAND...: the least wall time of a few runs.
least_seconds() {
    local TIMEFORMAT=%3R
    for _ in 1 2 3 4 5; do
        { time "$@" >/dev/null 2>&3; } 3>&2 2>&1
    done | sort -n | head -n 1
}

hash_all() {
    find -L . "$archive" -type f -exec sha256sum {} +
}

# measure NAME FOLDER: prints a row.
measure() (
    cd "$2"
    ridgez pack -q -f --level fast --dereference "$archive" .
    hashing=$(least_seconds hash_all)
    adding=$(least_seconds ridgez add -j 1 --dereference "$archive" .)
    comparing=$(least_seconds ridgez diff -j 1 --quick "$archive")
    NAME=$1 awk -v files="$(ridgez list "$archive" | wc -l)" -v hashing="$hashing" \
        -v adding="$adding" -v comparing="$comparing" 'BEGIN {
        hashing += 0.0005
        printf "| %s | %d | %.3f s | %.2fx | %.2fx |\n", ENVIRON["NAME"], files, hashing,
            adding / hashing, comparing / hashing }'
)

printf '\n### Unchanged files\n\n'
printf '| Set | Files | sha256sum | add | diff --quick |\n'
printf '|---|--:|--:|--:|--:|\n'
for folder; do
    measure "$(basename "$folder")" "$folder"
done
mkdir "$work/tiny"
(cd "$work/tiny" && seq 200000 | split -l 10 -a 4)
measure 'tiny files' "$work/tiny"
