#!/bin/bash
# Measures how an archive finds its references, and prints Markdown. ridgez, ridgez-lab and
# ridgez-bench-plan must be on the PATH. `make ridgez-bench-plan` builds the last.
set -euo pipefail
shopt -s inherit_errexit
export LC_ALL=C

IMPRESSIONS=8 # as plan.c assumes
FINGERS_PER_BATCH=500

usage() {
    cat >&2 <<'END'
usage: plan.sh order FOLDER          pack FOLDER/*/*.pbm sorted and shuffled, at $LEVEL
       plan.sh copies FOLDER         pack FOLDER at each level, beside tar and xz
       plan.sh scale FILE COUNT...   plan for so many synthetic prints; FILE keeps their analyses,
                                     and is made if it is missing
END
    exit 2
}

# pack_row NAME LEVEL FOLDER: the row has the name, the prints with a reference, and the bytes.
pack_row() {
    local archive=$scratch/a.rdza references
    (cd "$(dirname "$3")" && ridgez pack -f -j1 --level "$2" "$archive" "$(basename "$3")")
    references=$(ridgez list --json "$archive" | grep -c '"reference": "' || true)
    echo "| $1 | $references | $(wc -c <"$archive") |"
}

# Packs the files that its input names, renamed to numbers so that names and times cost the same.
pack_in_order() {
    local number=100000 file
    rm -rf "$scratch/p"
    mkdir "$scratch/p"
    while read -r file; do
        cp "$file" "$scratch/p/$((number += 1)).pbm"
    done
    touch -t 200001010000 "$scratch"/p/*
    pack_row "$1" "${LEVEL:-default}" "$scratch/p"
}

part_order() {
    echo '| Order | With a reference | Bytes |'
    echo '|---|--:|--:|'
    printf '%s\n' "$1"/*/*.pbm | pack_in_order sorted
    sha256sum "$1"/*/*.pbm | sort | cut -c 67- | pack_in_order shuffled
}

part_copies() {
    local level
    echo '| Packed by | With a reference | Bytes |'
    echo '|---|--:|--:|'
    for level in fast default best; do
        pack_row "\`$level\`" "$level" "$1"
    done
    echo "| tar and xz | | $(tar -cf - -C "$(dirname "$1")" "$(basename "$1")" | xz -9 | wc -c) |"
}

# analyse_synthetic COUNT: each batch has a seed of its own, so no finger comes twice.
analyse_synthetic() {
    local seed
    for ((seed = 0; seed * FINGERS_PER_BATCH * IMPRESSIONS < $1; seed++)); do
        ridgez-lab synth -q -j1 --seed $((seed + 1)) --fingers $FINGERS_PER_BATCH \
            --impressions $IMPRESSIONS --format pbm --out-dir "$scratch/batch"
        ridgez-bench-plan analyse "$scratch"/batch/*
        rm -r "$scratch/batch"
    done
}

part_scale() {
    local analyses=$1 count most order
    shift
    most=$(printf '%s\n' "$@" | sort -n | tail -n 1)
    [ -e "$analyses" ] || analyse_synthetic "$most" >"$analyses"
    echo '| Prints | Order | CPU s | Peak kB | With a reference | Possible |'
    echo '|--:|---|--:|--:|--:|--:|'
    for order in sorted shuffled; do
        for count; do
            ridgez-bench-plan "$order" "$count" <"$analyses"
        done
    done
}

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
case ${1-}:$# in
order:2) part_order "$2" ;;
copies:2) part_copies "$2" ;;
scale:[3-9]) part_scale "${@:2}" ;;
*) usage ;;
esac
