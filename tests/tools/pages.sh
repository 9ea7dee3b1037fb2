#!/bin/sh
# Large pages that are no prints: their streams are small, and their work is in proportion.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"

# text_page SIDE
text_page() {
    pbmtext <"$SOURCE_DIR/LICENSE" | pamenlarge 2 | pnmtile "$1" "$1"
}

text_noise_and_blank_do_not_grow() {
    need pbmtext pamenlarge pnmtile pamtotiff pgmnoise pgmtopbm pbmmake
    text_page 400 >text.pbm
    pgmnoise -randomseed 1 200 200 | pgmtopbm -threshold >noise.pbm
    pbmmake 400 400 >blank.pbm
    pamtotiff -g4 text.pbm >text.tif
    for level in fast default best; do
        ridgez compress -f --verify --level $level text.pbm noise.pbm blank.pbm
        for case in "text:$(size_of text.tif)" noise:5032 blank:100; do
            size=$(size_of "${case%:*}.pbm.rdz")
            [ "$size" -le "${case#*:}" ] || fail "$size bytes at $level, for $case"
        done
    done
}

# instructions SIDE COMMAND...: prints how many it takes for a pixel. A clock would vary.
instructions() {
    pixels=$(($1 * $1))
    shift
    valgrind --tool=cachegrind --cache-sim=no --cachegrind-out-file=counts "$@" 2>"$ERR" ||
        fail "$(cat "$ERR")"
    awk -v pixels="$pixels" '$1 == "summary:" { print $2 / pixels }' counts
}

a_page_of_8_mpixels_takes_work_in_proportion() {
    need pbmtext pamenlarge pnmtile valgrind
    ! grep -q '^CFLAGS.*-fsanitize' "$BUILD_DIR/Makefile" ||
        skip 'valgrind and sanitizers do not mix'
    valgrind -q --tool=none ridgez --version >/dev/null 2>&1 || skip 'valgrind cannot run this build'
    text_page 720 >720.pbm
    pnmtile 2880 2880 720.pbm >2880.pbm
    for side in 720 2880; do
        instructions $side ridgez compress --level fast $side.pbm >>encoding
        instructions $side ridgez decompress -fo back.pbm $side.pbm.rdz >>decoding
        same back.pbm $side.pbm
    done
    for work in encoding decoding; do
        xargs <$work | awk '{ exit !($2 > 0 && $2 < 1.25 * $1) }' ||
            fail "instructions a pixel in $work: $(xargs <$work)"
    done
}

run_tests text_noise_and_blank_do_not_grow a_page_of_8_mpixels_takes_work_in_proportion
