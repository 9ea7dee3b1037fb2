#!/bin/sh
# --crop, --mask and --refine, which say what entropy and mi measure.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"

prints() {
    need jq
    cp "$SOURCE_DIR"/corpus/prints/10[12]_[12].png .
}

entropy_measures_a_seeded_square() {
    prints
    need pamcut
    ridges 30 30 >103_1.pbm
    expect 0 ridgez entropy --json --crop 52 --seed 7 101_1.png 103_1.pbm
    said '103_1.pbm.*no square of 52 pixels'
    json '.seed == 7 and (.total | .pixels == 2704 and .failed == 0 and .too_small_to_crop == 1)'
    left=$(jq '.files[0].crop.left' "$OUT") top=$(jq '.files[0].crop.top' "$OUT")
    bits=$(jq .total.ideal_bits "$OUT")
    ridgez convert -q -c --format pbm 101_1.png | pamcut "$left" "$top" 52 52 >square.pbm
    expect 0 ridgez entropy --json square.pbm
    json ".total.ideal_bits == $bits and .total.finger_pixels > 2500"
    expect 0 ridgez entropy --json --crop 52 --seed 7 --by-finger 102_1.png 101_1.png
    json ".files[0].crop == {left: $left, top: $top, side: 52} and .total.intervals.bits_per_pixel[0]"
    expect 0 ridgez entropy --json --crop 52 101_1.png
    json ".files[0].crop != {left: $left, top: $top, side: 52}"
    expect 1 ridgez entropy --crop 52 103_1.pbm
    said 'no print is large enough'
}

mi_measures_a_square_of_the_overlap() {
    prints
    expect 0 ridgez mi --json --level fast --crop 80 101_1.png 101_2.png
    json '.aligned and .crop.side == 80 and .overlap_pixels > 6000 and .overlap_pixels <= 6400'
    json '.mi > 0.01 and .bytes_alone < 300'
    pose=$(ridgez align --json 101_1.png 101_2.png | jq -c .matrix)
    expect 0 ridgez mi --json --level fast --crop 80 --pose "$pose" --refine 101_1.png 101_2.png
    json '.mi > 0.01'
    expect 1 ridgez mi --level fast --crop 999 101_1.png 101_2.png
    said 'no pair has room'
    ridges 40 40 >small.pbm
    expect 0 ridgez mi --json --level fast --crop 80 small.pbm 101_2.png 101_1.png 101_2.png
    said 'small.pbm.*no square of 80 pixels'
    json '.total.pairs == 1 and .total.aligned_pairs == 1 and (.pairs | length) == 1'
    expect 0 ridgez mi --json --level fast --crop 80 --by-finger 10*.png
    json '.total.pairs == 2 and .total.mi > 0.01 and .control.mi < 0 and .crop_side == 80'
}

# The left half of the picture is blank, and the right half is noise.
a_mask_sets_the_pixels_that_count() {
    need jq pbmmake pnmcat pgmnoise pamthreshold
    pgmnoise -randomseed 1 64 64 | pamthreshold -simple | pamtopnm >noise.pbm
    pbmmake -white 64 64 >white.pbm
    pbmmake -black 64 64 >black.pbm
    pnmcat -lr white.pbm noise.pbm >x.pbm
    pnmcat -lr white.pbm black.pbm >right.pbm
    pnmcat -lr black.pbm white.pbm >left.pbm
    expect 0 ridgez entropy --json --mask right.pbm x.pbm
    json '.total | .finger_pixels == 4096 and (.bits_per_finger_pixel - 1.04 | fabs) < 0.05'
    [ ! -s "$ERR" ] || fail 'a mask on the finger got a warning'
    expect 0 ridgez entropy --json --mask left.pbm x.pbm
    json '.total.bits_per_finger_pixel < 0.1'
    said 'the mask is white on the finger'
    expect 0 ridgez entropy --json --mask all x.pbm
    json '.mask == "all" and (.total | .finger_pixels == 8192 and .bits_per_finger_pixel == .bits_per_pixel)'
    expect 0 ridgez entropy --json --mask left.pbm --crop 60 x.pbm
    json '.files[0].crop.left <= 4'
    expect 0 ridgez mi --json --mask right.pbm --pose identity x.pbm x.pbm
    json '.overlap_pixels == 4096 and (.h_x - 1 | fabs) < 0.05'
    expect 0 ridgez mi --json --mask all --pose identity white.pbm black.pbm
    json '.overlap_pixels == 4096 and .mi == 0'
}

a_wrong_mask_is_explained() {
    need pbmmake
    ridges 40 40 >x.pbm
    pbmmake -black 40 41 >tall.pbm
    pbmmake -white 40 40 >white.pbm
    grey_ridges 0 >grey.pgm
    for command in 'entropy x.pbm' 'mi x.pbm x.pbm'; do
        for case in 'tall.pbm:has 40x40 pixels, but the mask has 40x41' 'white.pbm:no black pixel' \
            'grey.pgm:more than two values' missing.pbm:missing.pbm; do
            # shellcheck disable=SC2086 # several words
            expect 1 ridgez $command --mask "${case%%:*}"
            said "${case#*:}"
        done
    done
}

refining_regains_the_mi_of_a_given_pose() {
    prints
    pose=$(ridgez align --json 101_1.png 101_2.png | jq -c .matrix)
    found=$(ridgez mi --json --level fast 101_1.png 101_2.png | jq .mi)
    expect 0 ridgez mi --json --level fast --pose "$pose" 101_1.png 101_2.png
    json ".mi < 0.8 * $found"
    expect 0 ridgez mi --json --level fast --pose "$pose" --refine 101_1.png 101_2.png
    json ".mi > 0.97 * $found"
    expect 2 ridgez mi --refine 101_1.png 101_2.png
}

the_report_says_that_a_grey_y_is_binarized() {
    need jq
    grey_ridges 0 >y.pgm
    ridges 40 40 >x.pbm
    expect 0 ridgez mi x.pbm y.pgm
    printed 'y.pgm.*Y binarized'
    expect 0 ridgez mi --json x.pbm y.pgm y.pgm y.pgm x.pbm x.pbm
    json '[.pairs[].y_binarized] == [true, false, false] and .total.y_binarized_pairs == 1'
}

run_tests entropy_measures_a_seeded_square mi_measures_a_square_of_the_overlap \
    a_mask_sets_the_pixels_that_count a_wrong_mask_is_explained \
    refining_regains_the_mi_of_a_given_pose the_report_says_that_a_grey_y_is_binarized
