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

# A pair's own mi is clamped at 0, so its forced figures are what is pooled.
# shellcheck disable=SC2016 # a jq program
ROW='def fixed(scale): . * scale | round / scale;
def pooled(f): map(.forced) | (map(.overlap_pixels) | add // 0) as $pixels
    | if $pixels > 0 then (map((f // 0) * .overlap_pixels) | add) / $pixels | fixed(10000) else "-" end;
def saved: 100 - 100 * (map(.bytes_given) | add) / (map(.bytes_alone) | add) | fixed(10);
def row($name): map(select(.aligned)) as $aligned
    | "| \($name) | \(length) | \($aligned | length) | \($aligned | pooled(.h_x)) | \($aligned | pooled(.h_x_given_y)) | \($aligned | pooled(.mi)) | \(pooled(.mi)) | \(saved) |";'

echo '| Pairs | Count | Aligned | h_x | h_x_given_y | mi | mi, all pairs | Bytes saved, % |'
echo '|---|--:|--:|--:|--:|--:|--:|--:|'
measure mates | jq -r "$ROW"' .pairs |
    (group_by(.x | split("/")[0])[] | row(.[0].x | split("/")[0])), row("The pair set")'
measure strangers | jq -r "$ROW"' .pairs | row("Different fingers")'
measure strangers --pose identity |
    jq -r "$ROW"' .pairs | map(.aligned = false) | row("Different fingers, identity pose")'
