#!/bin/sh
# What goes into compress comes out of decompress, to the byte.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"

PRINT=$SOURCE_DIR/corpus/prints/101_1.png

# holds FILE CONTENT [OPTION...]: it comes back, from a stream with that content.
holds() {
    file=$1 content=$2
    shift 2
    expect 0 ridgez compress -qf --verify "$@" "$file"
    [ "$(size_of "$file.rdz")" -le $(($(size_of "$file") + 64)) ] || fail "$file grew"
    ridgez decompress -f --out-dir back "$file.rdz"
    same "$file" "back/$file"
    expect 0 ridgez info --json "$file.rdz"
    json ".files[0] | .content == \"$content\" and .file_bytes == $(size_of "$file")"
}

any_file_comes_back() {
    need jq
    ridges 90 70 >plain.pbm
    holds plain.pbm file
    cp "$PRINT" print.png
    holds print.png file
    # Its name belies its content.
    cp "$PRINT" print.tif
    holds print.tif file
    ridgez decompress -o copy.tif print.tif.rdz
    same copy.tif print.tif
    : >empty
    seq 1000 >notes.jpg
    gzip <notes.jpg >noise
    printf 'P3 3 1 255  255 0 0  0 255 0  0 0 255\n' >colour.ppm
    for file in empty notes.jpg noise colour.ppm; do holds $file bytes; done
}

a_plain_pbm_costs_no_more_than_its_image() {
    ridges 90 70 >a.pbm
    equal "$(ridgez compress -c a.pbm | wc -c)" "$(ridgez compress -c --image-only a.pbm | wc -c)"
}

some_options_keep_only_the_image() {
    need jq
    cp "$PRINT" a.png
    for option in --image-only --strip --binarize; do
        ridgez compress -f $option a.png
        expect 0 ridgez info --json a.png.rdz
        json '.files[0] | .content == "image" and .file_bytes == null and (.binarized | not)'
    done
    grey_ridges 0 >grey.pgm
    ridgez compress --binarize grey.pgm
    expect 0 ridgez info grey.pgm.rdz
    printed 'image only; its greys were discarded'
}

bytes_are_converted_if_they_are_an_image() {
    printf 'P3 3 1 255  255 0 0  0 255 0  0 0 255\n' >colour.ppm
    ridgez compress colour.ppm
    expect 0 ridgez decompress -o colour.png colour.ppm.rdz
    equal "$(dd if=colour.png bs=1 skip=1 count=3 2>/dev/null)" PNG
    echo 'left thumb' >notes.txt
    expect 0 ridgez compress notes.txt
    said 'notes.txt: warning: not an image'
    expect 1 ridgez decompress --format png notes.txt.rdz
    said 'not an image, so it cannot be converted'
    absent notes.txt.png
}

a_damaged_image_is_refused() {
    head -c 500 "$PRINT" >cut.png
    expect 1 ridgez compress cut.png
    only_files cut.png
}

a_format_that_is_only_read_changes_the_name() {
    seq 1000 | head -c 1200 >dump.raw
    cp dump.raw original
    ridgez compress --image-only --raw 40x30 dump.raw
    expect 0 ridgez decompress dump.raw.rdz
    only_files dump.png dump.raw dump.raw.rdz original
    same dump.raw original
}

run_tests a_format_that_is_only_read_changes_the_name \
    any_file_comes_back a_plain_pbm_costs_no_more_than_its_image \
    some_options_keep_only_the_image bytes_are_converted_if_they_are_an_image \
    a_damaged_image_is_refused
