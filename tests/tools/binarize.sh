#!/bin/sh
# ridgez binarize: names, safety and batches.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"

# A plain PGM of rings, with a comment.
grey_print() {
    awk 'BEGIN {
        print "P2\n# subject 7\n80 80\n255"
        for (i = 0; i < 6400; i++)
            print int(128 + 70 * sin(0.7 * sqrt((i % 80) ^ 2 + int(i / 80) ^ 2)) + i * i % 53)
    }'
}

names_its_outputs() {
    grey_print >a.pgm
    expect 0 ridgez binarize a.pgm
    expect 0 ridgez binarize --format png --out-dir out a.pgm
    expect 0 ridgez binarize out/a.png
    only_files a.pgm a.bilevel.pbm out/a.png out/a.bilevel.png
    same out/a.png out/a.bilevel.png
    equal "$(head -n 3 a.bilevel.pbm | tr '\n' /)" 'P4/# subject 7/80 80/'
    ridgez binarize - <a.pgm >piped
    same piped a.bilevel.pbm
}

methods_differ() {
    grey_print >a.pgm
    for method in local ridge otsu; do
        ridgez binarize --method $method -c a.pgm | cksum
    done >sums
    equal "$(sort -u sums | grep -c .)" 3
    equal "$(ridgez binarize -c a.pgm | cksum)" "$(head -n 1 sums)"
    expect 2 ridgez binarize --method best a.pgm
}

never_replaces_its_input() {
    grey_print >a.pbm
    cp a.pbm original
    ln -s a.pbm link.pbm
    expect 1 ridgez binarize -f --out-dir . a.pbm
    expect 1 ridgez binarize -f -o link.pbm a.pbm
    same a.pbm original
    echo old >a.bilevel.pbm
    expect 1 ridgez binarize a.pbm
    equal "$(cat a.bilevel.pbm)" old
}

one_bad_file_does_not_stop_the_rest() {
    grey_print >a.pgm
    printf '\377\240\377\250' >b.wsq
    ridges 30 20 >c.pbm
    expect 1 ridgez binarize -j 3 --out-dir out a.pgm b.wsq c.pbm
    said 'b.wsq: damaged WSQ'
    only_files a.pgm b.wsq c.pbm out/a.pbm out/c.pbm
    same c.pbm out/c.pbm
}

# An empty sensor: noise on a slope.
no_print() {
    awk 'BEGIN {
        print "P2\n80 80\n255"
        for (i = 0; i < 6400; i++)
            print int(180 + i / 400 + 12 * rand())
    }'
}

no_finger_is_an_error_for_that_file() {
    grey_print >a.pgm
    no_print >empty.pgm
    expect 1 ridgez binarize empty.pgm a.pgm
    said 'empty.pgm: no finger'
    expect 1 ridgez compress --binarize empty.pgm a.pgm
    said 'empty.pgm: no finger'
    only_files a.pgm empty.pgm a.bilevel.pbm a.pgm.rdz
    expect 1 ridgez pack --binarize prints.rdza empty.pgm a.pgm
    said 'empty.pgm: not stored: no finger'
    if ridgez list prints.rdza | grep empty; then fail 'the blank page was stored'; fi
}

no_mask_draws_the_whole_page() {
    no_print >empty.pgm
    expect 0 ridgez binarize --no-mask --format plain-pbm -c empty.pgm
    ink=$(sed 1,2d "$OUT" | tr -cd 1 | wc -c)
    [ "$ink" -gt 2500 ] || fail "only $ink pixels are ink"
}

invert_undoes_a_negative() {
    grey_print >a.pgm
    awk 'NR > 4 { $0 = 255 - $0 } 1' a.pgm >negative.pgm
    ridgez binarize a.pgm
    expect 0 ridgez binarize --invert -c negative.pgm
    same "$OUT" a.bilevel.pbm
}

a_stream_opens_with_its_grey_print() {
    golden=$SOURCE_DIR/tests/golden/binarize
    for options in --binarize=ridge '--binarize=otsu --no-mask'; do
        # shellcheck disable=SC2086 # a list of words
        set -- $options --given "$golden/y.png" -c
        ridgez compress "$@" "$golden/x.pbm" >x.rdz
        expect 1 ridgez decompress -c x.rdz
        expect 0 ridgez decompress "$@" x.rdz
        same "$OUT" "$golden/x.pbm"
    done
}

# y.pgm has no resolution. Each copy has its pixels, with a tag that suggests another scale.
tagged_copies() {
    cp "$SOURCE_DIR/tests/golden/binarize/y.pgm" "$SOURCE_DIR/tests/golden/binarize/x.pbm" .
    ridgez convert --ppi 569 -o y569.png y.pgm
    ridgez convert --ppi 420 -o y420.bmp y.pgm
}

# opens_with_any_copy STREAM
opens_with_any_copy() {
    expect 1 ridgez decompress -c "$1"
    for copy in y.pgm y569.png y420.bmp; do
        expect 0 ridgez decompress --given $copy -c "$1"
        same "$OUT" x.pbm
    done
}

a_stream_does_not_depend_on_the_tag_of_its_grey_print() {
    tagged_copies
    ridgez compress --verify --given y569.png -o tagged.rdz x.pbm
    opens_with_any_copy tagged.rdz
    ridgez compress --verify --given y.pgm -o untagged.rdz x.pbm
    opens_with_any_copy untagged.rdz
    ridgez binarize -o y.pbm y569.png
    expect 0 ridgez decompress --given y.pbm -c tagged.rdz
    same "$OUT" x.pbm
    expect 1 ridgez decompress --given "$SOURCE_DIR/tests/golden/images/grey.pgm" -c tagged.rdz
    said 'wrong'
}

no_option_of_the_binarizer_is_repeated() {
    tagged_copies
    count=0
    for options in --binarize --binarize=ridge '--binarize=otsu --no-mask' --no-mask --invert \
        '--binarize --invert' '--ppi 640' '--binarize --ppi 640'; do
        count=$((count + 1))
        # shellcheck disable=SC2086 # a list of words
        ridgez compress -q $options --given y569.png -o $count.rdz x.pbm
        opens_with_any_copy $count.rdz
    done
    expect 0 ridgez test --given y.pgm ./*.rdz
    expect 0 ridgez decompress --invert --binarize=otsu --given y.pgm -c 2.rdz
    same "$OUT" x.pbm
}

a_stream_tells_its_binarizer() {
    need jq
    tagged_copies
    ridgez compress --given y569.png -o a.rdz x.pbm
    ridgez compress --given y569.png --no-mask --invert --ppi 640 -o b.rdz x.pbm
    ridgez compress --given y569.png --binarize=ridge -o c.rdz x.pbm
    ridgez binarize -o y.pbm y.pgm
    ridgez compress --given y.pbm -o d.rdz x.pbm
    expect 0 ridgez info --json a.rdz b.rdz c.rdz d.rdz
    json '[.files[].version] == [3, 3, 3, 2]'
    json '[.files[].reference_binarizer] == [
        {method: "local", no_mask: false, invert: false, scale: 73},
        {method: "local", no_mask: true, invert: true, scale: 82},
        {method: "ridge", no_mask: false, invert: false, scale: 73}, null]'
}

# Release 0.2.0 wrote these, as `compress --binarize=ridge --given Y x.pbm`. It read the two BMP
# files as colour, and they are now grey with alpha and with tints.
streams_of_version_2_open_with_their_options() {
    cd "$SOURCE_DIR/tests/golden/binarize"
    for given in y.png ../images/border.bmp ../images/tinted.bmp; do
        base=${given##*/}
        expect 0 ridgez decompress -c --binarize=ridge --given $given "v2_${base%.*}.rdz"
        same "$OUT" x.pbm
    done
}

# Release 0.1.0 wrote these, as `compress --binarize=METHOD --given Y x.pbm`. y.png has colour,
# alpha, 16 bits and a tag of 569 ppi. The pictures are synthetic.
released_streams_open_with_their_grey_print() {
    cd "$SOURCE_DIR/tests/golden/binarize"
    for method in local ridge otsu; do
        set -- ridgez decompress -c --binarize=$method
        expect 0 "$@" --given y.pgm grey_$method.rdz
        same "$OUT" x.pbm
        expect 0 "$@" --given y.png colour_$method.rdz
        same "$OUT" x.pbm
        expect 0 "$@" --given y.pgm --ppi 450 ppi_$method.rdz
        same "$OUT" x.pbm
    done
    expect 1 "$@" --given y.png grey_otsu.rdz
}

run_tests names_its_outputs methods_differ never_replaces_its_input \
    one_bad_file_does_not_stop_the_rest no_finger_is_an_error_for_that_file \
    no_mask_draws_the_whole_page invert_undoes_a_negative a_stream_opens_with_its_grey_print \
    a_stream_does_not_depend_on_the_tag_of_its_grey_print no_option_of_the_binarizer_is_repeated \
    a_stream_tells_its_binarizer streams_of_version_2_open_with_their_options \
    released_streams_open_with_their_grey_print
