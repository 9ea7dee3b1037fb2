#!/bin/sh
# Prints the list behind ridgez_seen_in_training: training_prints.sh DATA >training_prints.list
# It has every impression of every finger that the built-in models were trained or validated on:
# in grey, as each method of `ridgez binarize` makes it, and in each form under DATA/bilevel.
set -eu
[ $# = 1 ] || { echo "usage: $0 DATA" >&2 && exit 2; }
data=$1
# shellcheck source=codec/bilevel/weights/prints.sh
. "$(dirname "$0")/prints.sh"

checksums=$(
    training_fingers "$data"/grey "$data"/bilevel/* | ridgez-lab checksums --files-from - &&
        for method in local ridge otsu; do
            training_fingers "$data"/grey |
                ridgez-lab checksums --binarize=$method --files-from - || exit
        done
)
echo '/* Made by training_prints.sh. */'
echo "$checksums" | LC_ALL=C sort -u | sed 's/.*/0x&,/' | xargs -n 8
