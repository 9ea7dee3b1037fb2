#!/bin/sh
# ridgez mi.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"

prints() {
    need jq
    cp "$SOURCE_DIR/tests/tools/pair/x.pbm" "$SOURCE_DIR/tests/tools/pair/y.pbm" .
    cp "$SOURCE_DIR/corpus/prints/104_1.png" stranger.png
}

mates_share_information() {
    prints
    ridgez compress x.pbm -o alone.rdz
    ridgez compress --given y.pbm x.pbm -o given.rdz
    expect 0 ridgez mi --json --map map.png x.pbm y.pbm
    json ".bytes_alone == $(size_of alone.rdz) and .bytes_given == $(size_of given.rdz)"
    json '.aligned and .overlap_pixels > 10000 and .mi > 0.02 and .warp_bits > 50'
    json '(.h_x - .h_x_given_y - .mi | fabs) < 1e-8 and (.mi_per_mm2 / .mi - 387.5 | fabs) < 0.01'
    json '.h_x * .overlap_pixels < 8 * .bytes_alone and (.note | test("estimate"))'
    equal "$(dd if=map.png bs=1 skip=1 count=3 2>/dev/null)" PNG
    expect 1 ridgez mi --map map.png --force x.pbm y.pbm
    expect 1 ridgez mi -f --map stranger.png x.pbm stranger.png
    expect 2 ridgez mi --map map.tif x.pbm y.pbm
    chmod 600 y.pbm
    expect 0 ridgez mi --map private.png x.pbm y.pbm
    equal "$(stat -c %a private.png)" 600
    printed 'not recognised.*upper bounds'
    printed '500 ppi \(assumed\)'
}

strangers_share_none() {
    prints
    expect 0 ridgez mi --json x.pbm stranger.png
    json '(.aligned | not) and .overlap_pixels == 0 and .bytes_given == .bytes_alone'
    json '[.h_x, .h_x_given_y, .mi, .mi_per_mm2, .warp_bits] == [null, null, null, null, null]'
    expect 0 ridgez mi --level fast x.pbm stranger.png
    printed ' 0( +-){6}  x.pbm given'
    if grep -q 'upper bound' "$OUT"; then fail "nothing was measured, yet it is called a bound"; fi
    expect 0 ridgez mi --json --force x.pbm stranger.png
    json '.overlap_pixels > 0 and .mi < 0.004 and .mi != 0'
}

a_pose_can_be_given() {
    prints
    expect 0 ridgez mi --json --pose identity x.pbm x.pbm
    json '.mi == .h_x and .h_x > 0.1 and .bytes_given < 24'
    printf 'P1 2 2 0 0 0 0\n' >blank.pbm
    expect 0 ridgez mi --json blank.pbm blank.pbm
    json '.aligned | not'
    expect 0 ridgez mi --json --pose "$(ridgez align --json x.pbm y.pbm | jq .matrix)" x.pbm y.pbm
    json '.mi > 0.004'
    expect 0 ridgez mi --json --pose 0,1,0,-1,0,170 x.pbm y.pbm
    json '.overlap_pixels > 0 and .mi == 0'
    expect 0 ridgez mi --json --force --pose 0,1,0,-1,0,170 x.pbm y.pbm
    json '.mi < 0'
    for pose in 1,0,0,0,1 1,0,0,0,1,0,0 0,0,0,0,0,0 nan,0,0,0,1,0; do
        expect 2 ridgez mi --pose $pose x.pbm y.pbm
    done
}

lists_are_pooled() {
    prints
    ridges 40 40 >'a b.pbm'
    cp 'a b.pbm' 'c,d.pbm'
    printf '\357\273\277X;Y\r\n# note\r\n"a b.pbm" "c,d.pbm"\r\na b.pbm\tc,d.pbm\r\n;\r\n' >list
    printf 'a b.pbm , "c,d.pbm",\nx.pbm y.pbm\n' >>list
    expect 0 ridgez mi --json --omap none --pairs list
    json '[.pairs[:3][] | .x + .y] == ["a b.pbmc,d.pbm", "a b.pbmc,d.pbm", "a b.pbmc,d.pbm"]'
    json '.total.pairs == 4 and .total.bytes_given == ([.pairs[].bytes_given] | add)'
    json '(.total.mi * .total.overlap_pixels - ([.pairs[] | .mi * .overlap_pixels] | add) | fabs) < 0.01'
    expect 1 ridgez mi --json missing.pbm y.pbm 'a b.pbm' 'c,d.pbm'
    json '.total.pairs == 1'
    printf 'Y,X\na b.pbm,"c,d.pbm"\n' >list
    expect 0 ridgez mi --json --pairs list
    json '.pairs[0] | [.x, .y] == ["c,d.pbm", "a b.pbm"]'
    for text in 'x.pbm y.pbm 0.5' 'x.pbm,y.pbm,same\tfinger' '0;x.pbm;y.pbm' \
        'map,y,x\nstranger.png,y.pbm,x.pbm' 'Pairs, v1.2\nprobe,gallery,label\nx.pbm,y.pbm,1'; do
        printf '%b\n' "$text" >list
        expect 0 ridgez mi --json --level fast --pairs list
        json '[.pairs[] | .x, .y] == ["x.pbm", "y.pbm"]'
    done
    echo 'x.pbm,y.pbm,stranger.png' >list
    expect 1 ridgez mi --pairs list
    echo 'a b.pbm y.pbm' >list
    expect 1 ridgez mi --pairs list
    said 'line 1 is not two paths'
    printf 'x,y\nx.pbm,\n' >list
    expect 1 ridgez mi --pairs list
    said "line 2: the column 'y' is empty"
    expect 2 ridgez mi x.pbm
}

# A quarter turn is a wrong pose, at which Y costs more than it saves.
pooled_figures_are_not_clamped() {
    prints
    set -- --json --level fast --pose 0,1,0,-1,0,170
    forced=$(ridgez mi "$@" --force x.pbm y.pbm | jq .mi)
    expect 0 ridgez mi "$@" x.pbm y.pbm x.pbm y.pbm
    json "[.pairs[].mi] == [0, 0] and .total.mi == $forced and .total.mi < 0"
    json ".pairs[0].forced.mi == $forced and .total.bytes_given == .total.bytes_alone"
}

a_list_gives_each_pair_as_on_its_own() {
    prints
    set -- --json --level fast
    expect 0 ridgez mi "$@" x.pbm y.pbm x.pbm stranger.png
    for y in y.pbm stranger.png; do
        alone=$(ridgez mi "$@" x.pbm $y)
        json ".pairs[] | select(.y == \"$y\") | del(.forced) | . + $alone == $alone + ."
    done
    json '.total.aligned_share == 0.5 and .total.mi == .pairs[0].mi'
    json ".all_pairs.mi == $(ridgez mi "$@" --force x.pbm y.pbm x.pbm stranger.png | jq .total.mi)"
}

# A pipe can be read only once, so this fails if a print is loaded for each of its pairs.
pairs_share_their_prints() {
    prints
    set -- --json --level fast
    expect 0 ridgez mi "$@" x.pbm y.pbm y.pbm x.pbm x.pbm x.pbm
    mv "$OUT" by_name
    mkfifo pipe
    cat x.pbm >pipe &
    expect 0 ridgez mi "$@" pipe y.pbm y.pbm pipe pipe pipe
    json "[.pairs[].forced] == $(jq '[.pairs[].forced]' by_name)"

    # The last pair is so far from the first that their print is loaded twice.
    ridges 24 24 >small.pbm
    { echo x.pbm y.pbm && yes small.pbm small.pbm | head -n 40 && echo x.pbm y.pbm; } >list
    expect 0 ridgez mi "$@" --pairs list
    json '.total.pairs == 42 and .pairs[0] == .pairs[41]'
}

a_print_that_the_mask_does_not_fit_can_still_be_y() {
    prints
    ridges 24 24 >small.pbm
    expect 1 ridgez mi --json --level fast --mask x.pbm small.pbm x.pbm x.pbm small.pbm
    json '.pairs | map(.x) == ["x.pbm"]'
}

# A grey Y has one form for a bi-level X and another for a grey one, and its tag affects the first.
a_grey_reference_serves_both_kinds() {
    need jq
    cp "$SOURCE_DIR/tests/golden/binarize/x.pbm" .
    ridgez convert --ppi 569 -o y.png "$SOURCE_DIR/tests/golden/binarize/y.pgm"
    grey_ridges 0 >grey.pgm
    set -- --level fast --pose identity
    for x in x.pbm grey.pgm; do ridgez compress "$@" --given y.png $x -o $x.alone; done
    ridgez compress "$@" --given y.png x.pbm grey.pgm
    for x in x.pbm grey.pgm; do same $x.rdz $x.alone; done
    ridgez compress -f --level fast --given y.png x.pbm
    expect 0 ridgez mi --json --level fast x.pbm y.png grey.pgm y.png x.pbm y.png
    json "[.pairs[0, 2].bytes_given] | unique == [$(size_of x.pbm.rdz)]"
}

takes_a_model_of_each_kind() {
    prints
    plain=$SOURCE_DIR/codec/bilevel/weights/fast_plain.rdzm channel=$SOURCE_DIR/codec/bilevel/weights/fast_channel.rdzm
    expect 0 ridgez mi --json --model "$plain" --model "$channel" x.pbm y.pbm
    json '.level == null and .models.plain.checksum != .models.channel.checksum'
    json '[.models[].checksum | length] == [8, 8]'
    json 'has("is_bound") and .is_bound == null and (.note | test("does not record"))'
    ridgez mi --json --model "$channel" --model "$plain" x.pbm y.pbm | same - "$OUT"
    expect 0 ridgez mi --model "$channel" x.pbm y.pbm
    printed 'given Y by the model file'
    if grep -q 'level default' "$OUT"; then fail "a model file is called a level"; fi
    expect 1 ridgez mi --model "$plain" --model "$plain" x.pbm y.pbm
    said 'second plain model'
    set -- --model "$channel" --model "$plain"
    expect 0 ridgez compress "$@" --given y.pbm x.pbm
    ridgez decompress -c "$@" --given y.pbm x.pbm.rdz | same - x.pbm
    expect 0 ridgez entropy "$@" x.pbm
}

run_tests takes_a_model_of_each_kind mates_share_information strangers_share_none \
    a_pose_can_be_given lists_are_pooled pooled_figures_are_not_clamped \
    a_list_gives_each_pair_as_on_its_own pairs_share_their_prints \
    a_grey_reference_serves_both_kinds a_print_that_the_mask_does_not_fit_can_still_be_y
