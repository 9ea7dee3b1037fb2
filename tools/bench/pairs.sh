#!/bin/sh
# Mutual information on the pair set and on its control, as Markdown: pairs.sh DATA/bilevel/local [LEVEL]
# ridgez and jq must be on the PATH.
set -eu
cd "${1:?usage: pairs.sh DATA/bilevel/local [LEVEL]}"
LEVEL=${2:-default}
FINGERS='106 107 108 109 110'

# X is each test finger's first impression, and Y each of its others.
mates() {
    for finger in $FINGERS; do
        for impression in 2 3 4 5 6 7 8; do
            echo "$1/${finger}_1.pbm $1/${finger}_$impression.pbm"
        done
    done
}

# Y is the second impression of the test finger before.
strangers() {
    other=110
    for finger in $FINGERS; do
        echo "$1/${finger}_1.pbm $1/${other}_2.pbm"
        other=$finger
    done
}

# measure LISTER [OPTION...]
measure() {
    lister=$1
    shift
    for set in fvc200[24]-db[123]; do "$lister" "$set"; done | ridgez mi --level "$LEVEL" --json --pairs - "$@"
}

# shellcheck disable=SC2016 # a jq program
ROW='def fixed(scale): . * scale | round / scale;
def pooled(f): (map((f // 0) * .overlap_pixels) | add) / ([(map(.overlap_pixels) | add), 1] | max) | fixed(10000);
def row($name): "| \($name) | \(length) | \(map(select(.aligned)) | length) | \(pooled(.h_x)) | \(pooled(.h_x_given_y)) | \(pooled(.mi)) | \(100 - 100 * (map(.bytes_given) | add) / (map(.bytes_alone) | add) | fixed(10)) |";'

echo '| Pairs | Count | Aligned | h_x | h_x_given_y | mi | Bytes saved, % |'
echo '|---|--:|--:|--:|--:|--:|--:|'
measure mates | jq -r "$ROW"' .pairs |
    (group_by(.x | split("/")[0])[] | row(.[0].x | split("/")[0])), row("The pair set")'
measure strangers | jq -r "$ROW"' .pairs | row("Different fingers")'
measure strangers --force | jq -r "$ROW"' .pairs | row("Different fingers, forced")'
