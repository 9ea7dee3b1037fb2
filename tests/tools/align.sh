#!/bin/sh
# ridgez align and ridgez-lab match.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"

PRINTS=$SOURCE_DIR/corpus/prints

# Another program turns the print, so the directions are checked from outside.
reports_a_pose_made_elsewhere() {
    need jq pngtopnm pamcut pamflip
    pngtopnm "$PRINTS/101_1.png" | pamcut -left 30 -top 50 -width 200 -height 250 | pamflip -cw >y.pbm
    expect 0 ridgez align --json "$PRINTS/101_1.png" y.pbm
    json '.aligned and .reason == null and (.angle - 90 | fabs) < 0.1'
    json '.exact and (.negated | not) and .matrix == [0, 1, 30, -1, 0, 299] and .binarizer == null'
    json '[.shift_x, .shift_y] == [.matrix[2, 5]] and (.scale_x * .scale_y - 1 | fabs) < 0.01'
}

reports_a_mate_that_is_negated_and_upside_down() {
    need jq pngtopnm pamflip pnminvert
    pngtopnm "$PRINTS/101_2.png" | pamflip -r180 | pnminvert >y.pbm
    expect 0 ridgez align --json "$PRINTS/101_1.png" y.pbm
    json '.aligned and .negated and (.exact | not) and (.angle | fabs) > 150'
    expect 0 ridgez align y.pbm "$PRINTS/101_1.png"
    printed '^negated  yes'
}

binarizes_a_grey_print_unasked() {
    need jq pngtopnm pamdepth pnmsmooth
    pngtopnm "$PRINTS/101_2.png" | pamdepth -quiet 255 | pnmsmooth -quiet >y.pgm
    expect 0 ridgez align --json "$PRINTS/101_1.png" y.pgm
    json '.aligned and .binarizer != null'
}

gives_the_reason_when_not_aligned() {
    need jq
    { printf 'P4\n64 64\n' && head -c 512 /dev/zero; } >blank.pbm
    expect 0 ridgez align "$PRINTS/101_1.png" blank.pbm
    printed '^aligned  no: Y is blank'
    expect 0 ridgez align --json "$PRINTS/101_1.png" "$PRINTS/102_1.png"
    json '.aligned == false and (.score | type) == "number" and (.reason | test("no pose"))'
}

draws_an_overlay_in_two_colours() {
    need pngtopnm ppmhist
    expect 0 ridgez align --overlay o.png "$PRINTS/101_1.png" "$PRINTS/101_2.png"
    pngtopnm o.png | ppmhist -noheader >"$OUT"
    printed '^ *60 +150 +255'
    printed '^ *255 +150 +30'
    equal "$(awk 'NR == 2 { print $1, $2, $3 }' "$OUT")" '0 0 0'
}

overwrites_only_when_forced_and_never_an_input() {
    cp "$PRINTS/101_1.png" x.png
    echo old >o.png
    expect 1 ridgez align --overlay o.png x.png x.png
    equal "$(cat o.png)" old
    expect 0 ridgez align -f --overlay o.png x.png x.png
    expect 1 ridgez align -f --overlay x.png x.png x.png
    same x.png "$PRINTS/101_1.png"
    expect 2 ridgez align --overlay - x.png x.png
    expect 2 ridgez align x.png
    expect 1 ridgez align x.png missing.png
    said missing.png
}

match_counts_the_pairs_of_each_protocol() {
    need jq
    mkdir a b
    cp "$PRINTS"/101_?.png "$PRINTS"/10[23]_[12].png a
    cp "$PRINTS"/10[234]_3.png b
    expect 0 ridgez-lab match --json --fingers '1@(01|0@(2|7))' a
    json '.overall | [.mates, .strangers, .equal_error_rate, .strangers_aligned] == [7, 6, 0, 0]'
    expect 0 ridgez-lab match --json --against b a
    json '.sets[0] | [.folder, .mates, .strangers, .mates_aligned] == ["a", 4, 4, 100]'
    expect 0 ridgez-lab match --json --measure pairs a a
    json '.overall == {"mates": 10, "mates_aligned": 100}'
    expect 0 ridgez-lab match --json --measure poses --fingers 102 b
    json '.overall == {"prints": 1, "unequal_scales": 100, "turned": 100, "scaled": 100,
        "negated": 100}'
    expect 0 ridgez-lab match --measure shortlist a b
    printed 'same finger +50.00%'
    expect 1 ridgez-lab match --fingers 102 a
    said 'two fingers'
    expect 1 ridgez-lab match --measure pairs b
    said 'of one finger'
}

match_follows_links_but_not_in_circles() {
    need jq
    mkdir -p a/.hidden elsewhere
    cp "$PRINTS"/101_[12].png elsewhere
    cp "$PRINTS"/102_[12].png a/.hidden
    ln -s ../elsewhere a/link
    ln -s ../a elsewhere/back
    expect 0 ridgez-lab match --json --measure pairs a
    json '.overall.mates == 1'
}

bench_times_pairs() {
    need ridgez-bench
    expect 0 ridgez-bench --align "$PRINTS"/101_?.png
    printed 'CPU time of 2 pairs'
    printed '^\| ratio \| [1-9]'
    expect 2 ridgez-bench --align "$PRINTS/101_1.png"
}

run_tests reports_a_pose_made_elsewhere reports_a_mate_that_is_negated_and_upside_down \
    binarizes_a_grey_print_unasked gives_the_reason_when_not_aligned \
    draws_an_overlay_in_two_colours overwrites_only_when_forced_and_never_an_input \
    match_counts_the_pairs_of_each_protocol match_follows_links_but_not_in_circles bench_times_pairs
