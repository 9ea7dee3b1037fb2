#!/bin/sh
# ridgez compress with --pose and --refine.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"

pair() {
    cp "$SOURCE_DIR"/tests/tools/pair/[xy].pbm .
    matrix=$(ridgez align x.pbm y.pbm | sed -n 's/^matrix *//p')
}

# size_given Y OPTION...: prints the size of a stream of x.pbm that decodes.
size_given() {
    ridgez compress -f --given "$@" x.pbm
    ridgez decompress -c --given "$1" x.pbm.rdz | same - x.pbm
    size_of x.pbm.rdz
}

a_pose_is_used_and_refining_it_saves_more() {
    pair
    alone=$(ridgez compress -c x.pbm | wc -c)
    wrong=$(size_given y.pbm --pose 0,1,0,1,0,0)
    rigid=$(size_given y.pbm --pose "$matrix")
    refined=$(size_given y.pbm --pose "$matrix" --refine)
    [ $((refined < rigid && rigid < wrong && wrong <= alone)) = 1 ] ||
        fail "alone $alone, wrong $wrong, rigid $rigid, refined $refined"
    equal "$(size_given y.pbm --pose "$matrix" --refine --image-only)" "$refined"
}

a_grey_reference_is_refined_as_it_is_binarized() {
    need convert
    pair
    convert y.pbm -blur 0x0.7 -negate -depth 8 y.pgm
    rigid=$(size_given y.pgm --invert --pose "$matrix")
    refined=$(size_given y.pgm --invert --pose "$matrix" --refine)
    [ "$refined" -lt "$rigid" ] || fail "rigid $rigid, refined $refined"
}

the_reference_among_the_inputs_is_coded_alone() {
    pair
    expect 0 ridgez compress --given y.pbm --pose identity --refine x.pbm y.pbm
    expect 0 ridgez test y.pbm.rdz
}

each_option_needs_the_one_before() {
    pair
    expect 2 ridgez compress --pose identity x.pbm
    said 'needs --given'
    expect 2 ridgez compress --given y.pbm --refine x.pbm
    said 'needs --pose'
    expect 2 ridgez compress --given y.pbm --pose 1,2 x.pbm
    only_files x.pbm y.pbm
}

run_tests a_pose_is_used_and_refining_it_saves_more a_grey_reference_is_refined_as_it_is_binarized \
    the_reference_among_the_inputs_is_coded_alone each_option_needs_the_one_before
