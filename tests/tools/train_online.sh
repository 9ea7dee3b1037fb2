#!/bin/sh
# ridgez-lab train --grey and --wsq.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"

prints=$scratch/prints
ridgez-lab synth --grey --fingers 3 --impressions 2 --size 96x80 --out-dir "$prints" || exit

train() {
    ridgez-lab train --grey --level fast --hold-out 103 "$@" "$prints"
}

validation() {
    awk '$1 == "validation:" { print $2 }' "$OUT"
}

training_lowers_the_validation_loss() {
    expect 0 train -o barely --megapixels 0.01 --rate 0.000001
    before=$(validation)
    expect 0 train -o trained --megapixels 1 --rate 0.002
    expect 0 awk "BEGIN { exit !($(validation) < 0.97 * $before) }"
    equal "$(size_of trained)" "$(size_of "$SOURCE_DIR/codec/grey/weights/fast.rdzg")"
}

a_level_starts_as_its_file_does() {
    expect 0 train -o named --megapixels 0.01 --start-from fast
    expect 0 train -o filed --megapixels 0.01 --start-from "$SOURCE_DIR/codec/grey/weights/fast.rdzg"
    same named filed
}

training_for_wsq_lowers_the_validation_loss() {
    set -- ridgez-lab train --wsq --hold-out 103 "$prints"
    expect 0 "$@" --level fast -o barely --megapixels 0.01 --rate 0.000001
    before=$(validation)
    expect 0 "$@" --level fast -o trained --megapixels 2 --rate 0.002
    expect 0 awk "BEGIN { exit !($(validation) < 0.97 * $before) }"
    expect 0 "$@" --level fast -o more --megapixels 0.01 --start-from trained
    expect 1 "$@" -o other --start-from trained
    said 'not the weights of a WSQ model'
    expect 2 "$@" --grey -o both
}

wrong_input_writes_nothing() {
    echo short >short
    expect 1 train -o out --start-from short
    said 'not the weights'
    expect 1 train -o out "$SOURCE_DIR/corpus/prints/101_1.png"
    said 'not a grey image'
    absent out
    expect 1 train -o short
    equal "$(cat short)" short
}

run_tests training_lowers_the_validation_loss a_level_starts_as_its_file_does \
    training_for_wsq_lowers_the_validation_loss wrong_input_writes_nothing
