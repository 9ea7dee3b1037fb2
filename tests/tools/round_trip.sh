#!/bin/sh
# What compress and decompress keep, and how they name and format it.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"

PRINTS=$SOURCE_DIR/corpus/prints

a_file_comes_back() {
    ridges 100 80 >a.pbm
    expect 0 ridgez compress --verify a.pbm
    equal "$(cat "$OUT" "$ERR")" ""
    mv a.pbm original
    expect 0 ridgez test a.pbm.rdz
    expect 0 ridgez decompress -v a.pbm.rdz
    said "a.pbm.rdz: $(size_of a.pbm.rdz) -> $(size_of a.pbm) bytes, restored exactly"
    same a.pbm original
    only_files a.pbm a.pbm.rdz original
}

narrow_images_come_back() {
    for width in 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17; do ridges $width 3 >$width.pbm; done
    printf 'P4\n8 3\n\n \t' >newline.pbm
    printf 'P4\n8 3\n \t\n' >space.pbm
    printf 'P4\n8 3\n\t\n ' >tab.pbm
    expect 0 ridgez compress --out-dir streams/new ./*.pbm
    expect 0 ridgez decompress --out-dir back/ streams/new/*
    for file in *.pbm; do same "$file" back/"$file"; done
}

threads_change_nothing() {
    for seed in 1 2 3 4 5 6; do ridges 40 40 $seed >$seed.pbm; done
    expect 0 ridgez compress -j1 --out-dir one ./*.pbm
    expect 0 ridgez compress -j4 --out-dir four ./*.pbm
    expect 0 diff -r one four
    ridges 300 300 >large.pbm
    ridgez compress large.pbm
    cat large.pbm ./?.pbm >joined
    ridgez decompress -j4 -c large.pbm.rdz one/* | same - joined
}

pipes_work() {
    ridges 50 40 >a.pbm
    ridgez compress - <a.pbm | ridgez decompress - >b.pbm
    ridges 50 40 | ridgez compress | ridgez decompress -o c.pbm
    ridgez compress -o /dev/stdout a.pbm >a.rdz
    ridgez decompress -c a.rdz >d.pbm
    for copy in b c d; do same a.pbm $copy.pbm; done
    expect 1 ridgez test - - <a.rdz
    said "only once"
}

pages_come_back() {
    ridges 30 20 1 >1.pbm
    ridges 20 30 2 >2.pbm
    cat 1.pbm 2.pbm >both.pbm
    ridgez compress 1.pbm 2.pbm both.pbm
    expect 0 ridgez decompress -c both.pbm.rdz
    same "$OUT" both.pbm
    expect 0 ridgez decompress -c 1.pbm.rdz 2.pbm.rdz
    same "$OUT" both.pbm
    expect 1 ridgez decompress -c --format png 1.pbm.rdz 2.pbm.rdz
    said "cannot be joined"
    expect 1 ridgez decompress -o both.png both.pbm.rdz
    said "several pages"
    absent both.png
    expect 1 ridgez compress --given both.pbm -c 1.pbm
    said "both.pbm: has 2 images.*both.pbm:1"
}

magic_of() {
    head -c 4 "$1" | tr -cd 'A-Z1-6' | cut -c 1-2
}

format_is_option_then_name_then_source() {
    printf 'P1\n2 1\n10\n' >plain.pbm
    cp "$PRINTS/101_1.png" a.png
    ridgez compress a.png plain.pbm
    rm a.png plain.pbm
    cp a.png.rdz bare.rdz
    ridgez decompress a.png.rdz plain.pbm.rdz bare.rdz
    ridgez decompress -q -o b.PGM a.png.rdz
    ridgez decompress -q -o c.png --format pbm a.png.rdz
    ridgez decompress -q --format pbm a.png.rdz bare.rdz
    for case in a.png:PN plain.pbm:P1 bare:PN b.PGM:P5 c.png:P4 a.pbm:P4 bare.pbm:P4; do
        equal "${case%:*}:$(magic_of "${case%:*}")" $case
    done
    mv bare.rdz stream
    expect 1 ridgez decompress stream
    said "stream: .*\.rdz; use -o"
}

two_greys_come_back() {
    printf 'P5\n3 1\n255\nA~A' >a.pgm
    ridgez compress a.pgm
    expect 0 ridgez decompress -c a.pgm.rdz
    same "$OUT" a.pgm
    expect 1 ridgez decompress --format pbm a.pgm.rdz
    absent a.pbm
}

text_is_kept_unless_stripped() {
    printf 'P4\n# subject 4711\n8 1\nx' >a.pbm
    ridgez compress a.pbm
    expect 0 ridgez decompress -c a.pbm.rdz
    same "$OUT" a.pbm
    printf 'P4\n8 1\nx' >bare.pbm
    ridgez compress --strip -c a.pbm | ridgez decompress | same - bare.pbm
    ridgez decompress --strip -c a.pbm.rdz | same - bare.pbm
}

resolution_is_kept_or_its_loss_told() {
    need jq
    ridges 100 100 >a.pbm
    ridgez compress --ppi 500x1000 a.pbm
    ridgez decompress -c a.pbm.rdz | same - a.pbm
    expect 0 ridgez decompress -o a.png a.pbm.rdz
    ridgez compress a.png
    expect 0 ridgez info --json a.pbm.rdz a.png.rdz
    json '[.files[] | .ppi_x, .ppi_y | round] == [500, 1000, 500, 1000]'
    ridgez compress -f --ppi 568.96 a.png
    expect 0 ridgez info --json a.png.rdz
    json '.files[0] | .ppi_x == 568.96 and .ppi_y == 568.96'
    expect 0 ridgez decompress -o b.pbm a.png.rdz
    said "b.pbm: warning: .*resolution"
    expect 0 ridgez decompress -qf -o b.pbm a.png.rdz
    equal "$(cat "$ERR")" ""
}

grey_is_binarized_only_when_asked() {
    grey_ridges 0 >g.pgm
    ridgez compress -c g.pgm | ridgez decompress | same - g.pgm
    ridgez compress -c --binarize g.pgm >default
    ridgez compress -c --binarize=local g.pgm | same - default
    ridgez compress -c --binarize=ridge g.pgm >ridge.rdz
    ridgez compress -c --binarize ridge g.pgm | same - ridge.rdz
    ridgez compress -c g.pgm --binarize ridge | same - ridge.rdz
    if cmp -s default ridge.rdz; then fail "the method was ignored"; fi
    ridges 40 40 >a.pbm
    ridgez compress -c --binarize a.pbm | ridgez decompress | same - a.pbm
}

a_stream_given_a_print_needs_it() {
    cp "$PRINTS/101_1.png" x.png
    ridgez compress -c x.png >alone.rdz
    ridgez decompress -q -o x.pbm alone.rdz
    for deform in "" --deform=0 --deform=2; do
        expect 0 ridgez compress -f --verify --given x.png $deform x.png
        said "same as the --given print"
        [ "$(size_of x.png.rdz)" -lt "$(size_of alone.rdz)" ] || fail "--given saved nothing"
        ridgez decompress -qc --format pbm --given x.pbm x.png.rdz | same - x.pbm
    done
    expect 0 ridgez test --given x.png x.png.rdz alone.rdz
    expect 0 ridgez info x.png.rdz
    printed "needs --given"
    expect 1 ridgez test x.png.rdz
    said "missing reference.*--given"
    expect 1 ridgez decompress --given "$PRINTS/102_1.png" -o back.png x.png.rdz
    said "wrong reference"
    absent back.png
}

a_stream_from_a_model_file_needs_it() {
    weights=$SOURCE_DIR/codec/bilevel/weights
    ridges 100 80 >a.pbm
    expect 0 ridgez compress --model "$weights/fast_plain.rdzm" a.pbm
    ridgez decompress -c --model "$weights/fast_plain.rdzm" a.pbm.rdz | same - a.pbm
    expect 0 ridgez info a.pbm.rdz
    printed "needs --model"
    expect 1 ridgez test a.pbm.rdz
    said "missing model.*--model"
    expect 1 ridgez test --model "$weights/fast_channel.rdzm" a.pbm.rdz
    said "wrong model"
    expect 1 ridgez compress -c --model "$weights/fast_channel.rdzm" a.pbm
    said "needs --given"
}

a_name_for_a_foreign_format_is_refused() {
    ridges 20 20 >a.pbm
    ridgez compress a.pbm
    expect 2 ridgez decompress -o a.JPG a.pbm.rdz
    said 'cannot write .JPG'
    expect 2 ridgez binarize -o a.wsq a.pbm
    only_files a.pbm a.pbm.rdz
}

a_transparent_bmp_comes_back() {
    need convert
    ridges 21 20 | convert - -transparent white a.bmp
    expect 0 ridgez compress -q a.bmp
    expect 0 ridgez decompress -o b.bmp a.bmp.rdz
    equal "$(convert b.bmp rgba:- | cksum)" "$(convert a.bmp rgba:- | cksum)"
    ridgez compress -c b.bmp | same - a.bmp.rdz
}

a_reference_among_the_inputs_stands_alone() {
    cp "$PRINTS/101_1.png" y.png
    ridges 20 20 >x.pbm
    expect 0 ridgez compress --given y.png x.pbm y.png
    expect 0 ridgez test y.png.rdz
}

a_grey_reference_is_binarized() {
    grey_ridges 0 >x.pgm
    grey_ridges 1 >y.pgm
    ridgez compress -c --binarize x.pgm | ridgez decompress >expected
    expect 0 ridgez compress --binarize --given y.pgm x.pgm
    expect 0 ridgez test --given y.pgm x.pgm.rdz
    ridgez decompress -c --binarize --given y.pgm x.pgm.rdz | same - expected
    ridgez compress -qf --binarize --ppi 1000 --given y.pgm y.pgm
    expect 0 ridgez test --given y.pgm y.pgm.rdz
    expect 1 ridgez test --given x.pgm y.pgm.rdz
    said "wrong reference"
}

run_tests a_name_for_a_foreign_format_is_refused a_transparent_bmp_comes_back \
    a_file_comes_back narrow_images_come_back threads_change_nothing pipes_work \
    pages_come_back format_is_option_then_name_then_source two_greys_come_back \
    text_is_kept_unless_stripped resolution_is_kept_or_its_loss_told \
    grey_is_binarized_only_when_asked a_stream_given_a_print_needs_it \
    a_stream_from_a_model_file_needs_it a_reference_among_the_inputs_stands_alone \
    a_grey_reference_is_binarized
