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

the_share_that_aligned_stands_beside_the_figure() {
    need jq
    ridgez-lab synth --fingers 3 --impressions 2 --size 80 --out-dir set
    mv set/103_2.png set/101_3.png
    expect 0 ridgez mi --level fast --json --by-finger set
    json '.total.aligned_share == 0.5 and .all_pairs.overlap_pixels > .total.overlap_pixels'
    json '.all_pairs.mi < .total.mi and (.all_pairs.intervals.mi | length) == 2'
    expect 0 ridgez mi --level fast --by-finger set
    printed '^MI above the control: .* over the 2 of 4 pairs that aligned \(50%\),$'
    printed '^and -?[0-9.]+ over all pairs'
}

# marked_ridges SEED: prints a PGM of rings, with the same fixed pattern of noise for any seed.
marked_ridges() {
    awk -v seed="$1" 'BEGIN {
        print "P2 96 96 255"
        for (i = 0; i < 96 * 96; i++) {
            state = (state * 75 + 74) % 65537
            radius = sqrt((i % 96 - 9 * seed) ^ 2 + (i / 96 + 13 * seed - 40) ^ 2)
            print int(116 + 80 * sin((0.6 + seed / 30) * radius) + state % 24)
        }
    }'
}

the_control_shows_a_sensors_pattern() {
    need jq
    marked_ridges 1 >a_1.pgm
    marked_ridges 2 >a_2.pgm
    marked_ridges 5 >b_1.pgm
    expect 0 ridgez mi --json --by-finger .
    json '.control_at_identity | .pairs == 3 and .aligned_pairs == 0 and .mi > 0.01'
    json '.control_at_identity.mi > .control.mi + 0.01'
    json '.all_pairs.mi - .control_at_identity.mi - .all_pairs.mi_above_control | fabs < 1e-8'
}

# named NAME...: makes a small print of each name, and lists the fingers that they are taken for.
named() {
    rm -rf set
    for file; do
        mkdir -p "set/$(dirname "$file")"
        ridges 8 8 >"set/$file.pbm"
    done
    expect 0 ridgez entropy --level fast --json --by-finger set
    jq -r '[.fingers[] | "\(.finger):\(.files)"] | join(" ")' "$OUT"
}

nists_names_are_known() {
    need jq
    equal "$(named 00001_A_roll_01 00001_A_roll_02)" '00001_01:1 00001_02:1'
    equal "$(named A/00002302_A_roll_06 V/00002302_V_500_roll_06 M/00002302_M_500_plain_12 \
        00002302_R_1000_slap_07)" '00002302_06:3 00002302_07:1'
    equal "$(named 00001000_plain_500_11 00001000_roll_500_01)" '00001000_01:2'
    equal "$(named f0001_01 s0001_01 f0002_05 s0002_05)" '0001_01:2 0002_05:2'
    equal "$(named first/f0001 second/s0001 f0002)" '0001:2 0002:1'
    json '.grouped_by == ["nist_name"]'
    expect 0 ridgez entropy --level fast --by-finger set/f0002.pbm
    equal "$(named s0001_01 s0001_02 00001_left_index_01 00001_left_index_02)" \
        '00001_left_index:2 s0001:2'
    json '.grouped_by == ["name"]'
    expect 0 ridgez entropy --level fast --by-finger set
    printed '00001_left_index_01.pbm is impression 01 of finger 00001_left_index'
}

one_capture_at_two_resolutions_is_no_pair() {
    need jq
    ridges 40 40 1 >00002302_R_500_slap_02.pbm
    ridges 80 80 1 >00002302_R_1000_slap_02.pbm
    ridges 40 40 2 >00002302_V_500_roll_02.pbm
    expect 0 ridgez mi --level fast --json --by-finger .
    json '.total.pairs == 2 and ([.identical_pairs[] | .x, .y | test("slap")] == [true, true])'
}

# The first three groups are right, so a sample of the first five would find nothing wrong.
entropy_checks_a_sample_from_all_over_the_collection() {
    for group in a b c d e f g h i j k; do
        cp "$SOURCE_DIR/corpus/prints/101_1.png" ${group}_1.png
        cp "$SOURCE_DIR/corpus/prints/102_1.png" ${group}_2.png
    done
    for group in a b c; do cp -f "$SOURCE_DIR/corpus/prints/101_2.png" ${group}_2.png; done
    expect 0 ridgez entropy --level fast --by-finger .
    said 'most prints do not align in 4 of 5 groups checked'
}

# Here the last number of a name is the finger, and the first is the person.
groups_that_do_not_align_are_warned_of() {
    mkdir wrong right
    for finger in 1 2; do
        cp "$SOURCE_DIR/corpus/prints/10${finger}_1.png" "wrong/anna_$finger.png"
        cp "$SOURCE_DIR/corpus/prints/101_$finger.png" right
    done
    ridgez-lab synth --fingers 2 --impressions 1 --size 80 --out-dir crops
    mv crops/102_1.png crops/101_2.png
    for command in entropy mi; do
        expect 0 ridgez $command --level fast --by-finger wrong
        said 'warning: most prints do not align in 1 of 1 groups'
        printed 'anna_1.png is impression 1 of finger anna'
        for folder in right crops; do
            expect 0 ridgez $command --level fast --by-finger $folder
            equal "$(cat "$ERR")" ''
        done
    done
    printed 'pooled: 0 of 1 pairs aligned'
}

# refused MESSAGE LINE...: a manifest of these lines gets that message.
refused() {
    message=$1
    shift
    printf '%s\n' "$@" >prints.csv
    expect 1 ridgez entropy --by-finger prints.csv
    said "$message"
}

a_manifests_errors_name_the_column() {
    header='File,Finger ID,Impression,DPI'
    refused "line 2: the column 'File' is empty" "$header" ,1,1,500
    refused "line 2: the column 'Finger ID' is empty" "$header" a.png,,1,500
    refused "line 2: the column 'Impression' is empty" "$header" a.png,1,,500
    refused "line 2: the column 'DPI' takes pixels per inch" "$header" a.png,1,1,high
    refused "line 2: column 5 has '500'" "$header" a,b.png,1,1,500
    refused "line 2: the column 'Finger ID' has 'NaN'" "$header" a.png,NaN,1,500
    refused "line 1: the column 'finger' is empty" a.png,,1
    refused "line 1: the header has no column 'finger'" path,subject,impression a.png,1,1
    refused "line 1: the header has no column 'path'" scan,finger,impression a.png,1,1
    refused "columns 'finger' and 'impression'" "$header" a.png,1,1 b.png,1,1
    refused "line 2: the column 'subject' has 'ca. 1'" path,subject,finger \
        'a,ca. 1,1' b,1,1 c,2,1 d,2,1
}

run_tests a_copy_is_no_second_impression \
    entropy_has_a_row_for_each_finger mi_pairs_impressions_beside_a_control \
    mislabelled_prints_are_named the_share_that_aligned_stands_beside_the_figure \
    the_control_shows_a_sensors_pattern nists_names_are_known \
    one_capture_at_two_resolutions_is_no_pair entropy_checks_a_sample_from_all_over_the_collection \
    groups_that_do_not_align_are_warned_of \
    a_manifests_errors_name_the_column
