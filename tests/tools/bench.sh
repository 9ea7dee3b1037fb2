#!/bin/sh
# The benchmark reports the sizes that the commands give.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"

bench() {
    bash "$SOURCE_DIR/tools/bench/bench.sh" "$@"
}

stream_size() {
    ridgez compress -c "$1" | wc -c
}

any_folder_gets_every_table() {
    need bash pbmtojbg ridgez-bench pnmcat
    mkdir -p 'my prints/deeper'
    ridges 70 50 1 >'my prints/a b.pbm'
    ridges 33 60 2 >'my prints/deeper/c.PBM'
    echo notes >'my prints/README'
    own=$(($(stream_size 'my prints/a b.pbm') + $(stream_size 'my prints/deeper/c.PBM')))
    jbig=$(find . -iname '*.pbm' -exec pbmtojbg -q -m 0 -p 0 -s 100000 {} \; | wc -c)
    expect 0 bench 'my prints'
    printed "^\| ridgez default \| $own \|"
    given=$(ridgez entropy --omap given 'my prints/a b.pbm' 'my prints/deeper/c.PBM' |
        awk '$NF == "total" { print $1 }')
    printed "^\| ridgez --omap given \| $given \|"
    printed "^\| libridgez default \| $own \|"
    printed "^\| JBIG1 \| $jbig \| 1.000 \|\$"
    printed "^\| libjbig \| $jbig \|"
    printed '2 prints stacked'
}

the_bench_set_is_picked_and_split_by_binarizer() {
    need bash
    mkdir -p bilevel/local/fvc2002-db1 bilevel/local/fvc2002-db4 bilevel/otsu/fvc2004-db3
    ridges 40 40 1 | tee bilevel/local/fvc2002-db1/105_1.pbm bilevel/local/fvc2002-db1/106_2.pbm \
        bilevel/local/fvc2002-db4/106_1.pbm >bilevel/local/fvc2002-db1/106_1.pbm
    ridges 50 50 2 >bilevel/otsu/fvc2004-db3/110_1.pbm
    first=$(stream_size bilevel/local/fvc2002-db1/106_1.pbm)
    second=$(stream_size bilevel/otsu/fvc2004-db3/110_1.pbm)
    expect 0 bench . sizes
    printed '^2 prints'
    printed 'Ratio \| .local. \| Ratio \| .otsu. \|'
    printed "default \| $((first + second)) \| [0-9.]+ \| $first \| [0-9.]+ \| $second \|"
}

grey_print() {
    ridgez-lab synth --grey --fingers 1 --impressions 1 --size 48 --format pgm --out-dir .
}

grey_prints_get_their_table() {
    need bash
    grey_print
    expect 0 bench . grey
    printed "^\| ridgez default \| $(stream_size 101_1.pgm) \|"
}

grey_prints_are_compared_with_jpeg_xl() {
    need bash cjxl djxl
    grey_print
    cjxl --quiet --num_threads=0 -d 0 -e 9 101_1.pgm print.jxl 2>/dev/null
    expect 0 bench . grey
    printed "^\| JPEG XL \| $(size_of print.jxl) \| 1.000 \|"
}

every_command_is_timed_beside_the_baseline() {
    need bash
    bash -c 'type -P time' >/dev/null || skip 'GNU time is not installed'
    "${PYTHON:-python3}" -c 'import PIL' || skip 'Python lacks Pillow'
    mkdir -p bilevel/local/crossmatch
    cp "$SOURCE_DIR/tests/tools/pair/x.pbm" bilevel/local/crossmatch/017_1_1.pbm
    cp "$SOURCE_DIR/tests/tools/pair/y.pbm" bilevel/local/crossmatch/017_1_2.pbm
    # This baseline lacks a command, as an older release does.
    # shellcheck disable=SC2016 # a script
    printf '#!/bin/sh\n[ "$1" != omap ] || exit 2\nexec ridgez "$@"\n' >older
    chmod +x older
    set -- "${PYTHON:-python3}" "$SOURCE_DIR/tools/bench/costs.py" .
    expect 0 env BASELINE=./older "$@" 'A bi-level print'
    cost="[0-9.,]+ \| [0-9.]+"
    size=$(stream_size bilevel/local/crossmatch/017_1_1.pbm | sed 's/\(.\)\(...\)$/\1,\2/')
    printed ".compress. \| $cost \| $size \| $cost \| $size \| [0-9.]+x \|"
    printed ".omap. \| $cost( \| ){6}"
    expect 1 "$@" 'grey card'
    said 'grey/crossmatch is missing'
}

wrong_data_is_named() {
    need bash
    expect 2 bench nowhere
    said nowhere
    expect 2 bench .
    said 'no images'
    printf 'P2 3 1 2 0 1 2\n' >grey.pgm
    expect 1 bench . sizes
    said grey.pgm
}

run_tests any_folder_gets_every_table the_bench_set_is_picked_and_split_by_binarizer \
    grey_prints_get_their_table grey_prints_are_compared_with_jpeg_xl \
    every_command_is_timed_beside_the_baseline wrong_data_is_named
