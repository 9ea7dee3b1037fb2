#!/bin/sh
# entropy --by-finger and mi --by-finger.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"

three_fingers() {
    need jq
    mkdir set
    cp "$SOURCE_DIR"/corpus/prints/10[123]_[12].png set
    echo 'three fingers' >set/readme.txt
}

entropy_has_a_row_for_each_finger() {
    three_fingers
    expect 0 ridgez entropy --level fast --json --by-finger set
    json '[.fingers[] | .finger, .files] == ["101", 2, "102", 2, "103", 2]'
    json '.total.bytes == ([.fingers[].bytes] | add) and .total.is_bound'
    # shellcheck disable=SC2016 # a variable of jq's
    json '.total | . as $t | .intervals | length == 4 and
        all(to_entries[]; .value[0] < $t[.key] and $t[.key] < .value[1])'
    json '[.level, .binarizer, .seed] == ["fast", null, null] and (.version | test("^[0-9.]+$"))'
    jq .total "$OUT" >total
    (echo path,finger,impression && for file in set/*.png; do
        echo "$file,$(echo "$file" | cut -c5-7),$(echo "$file" | cut -c9)"
    done) >prints.csv
    ridgez entropy --level fast --json --by-finger prints.csv | jq .total | same - total
    expect 0 ridgez entropy --level fast --by-finger set
    printed '[0-9]  95% interval over fingers, high'
    expect 0 ridgez entropy --level fast --json --by-finger set/101_*
    json '.total.intervals.bits_per_pixel == null'
}

mi_pairs_impressions_beside_a_control() {
    three_fingers
    expect 0 ridgez mi --json --by-finger set
    json '[.pairs[] | .x[4:9], .y[4:9]] == ["101_1", "101_2", "102_1", "102_2", "103_1", "103_2"]'
    json '.total.intervals.mi[0] < .total.mi and .total.mi < .total.intervals.mi[1]'
    json '.control.pairs == 6 and .control.mi < 0.002 and .total.mi_above_control > 0.01'
    json '.mates_not_aligned == [] and .control_pairs_aligned == [] and .seed == 1'
    mi=$(jq '.pairs[0].mi' "$OUT")
    expect 0 ridgez mi --json set/101_1.png set/101_2.png
    json ".mi == $mi"
}

mislabelled_prints_are_named() {
    need jq
    mkdir set
    cp "$SOURCE_DIR"/corpus/prints/101_[12].png set
    cp "$SOURCE_DIR/corpus/prints/101_3.png" set/same_1.png
    cp "$SOURCE_DIR/corpus/prints/102_1.png" set/101_3.png
    expect 0 ridgez mi --level fast --json --by-finger set
    json '[.mates_not_aligned[].y] == ["set/101_3.png", "set/101_3.png"]'
    json '[.control_pairs_aligned[] | .x[4:9] + .y[4:8]][:2] == ["101_1same", "101_2same"]'
    expect 0 ridgez mi --level fast --by-finger set
    printed '^  set/101_1.png given set/same_1.png$'
    expect 1 ridgez mi --by-finger set/101_1.png set/same_1.png
    said 'no finger has two impressions'
}

a_copy_is_no_second_impression() {
    need jq
    cp "$SOURCE_DIR"/corpus/prints/101_[12].png .
    cp 101_1.png 101_3.png
    expect 0 ridgez mi --level fast --json --by-finger ./*.png
    json '.identical_pairs == [{x: "./101_1.png", y: "./101_3.png"}]'
    json '.total.pairs == 2 and .total.mi < 0.08'
}

run_tests a_copy_is_no_second_impression \
    entropy_has_a_row_for_each_finger mi_pairs_impressions_beside_a_control \
    mislabelled_prints_are_named
