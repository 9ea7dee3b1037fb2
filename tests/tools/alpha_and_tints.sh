#!/bin/sh
# Prints with transparent pixels or a tinted palette are grey prints in every command.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"

IMAGES=$SOURCE_DIR/tests/golden/images

# Copies the two BMP files, and writes them in each other format that has alpha or a palette.
make_prints() {
    cp "$IMAGES/border.bmp" "$IMAGES/tinted.bmp" .
    prints='border.png border.pam tinted.png'
    if has_feature TIFF; then prints="$prints border.tif tinted.tif"; fi
    for print in $prints; do ridgez convert -q -o "$print" "${print%.*}.bmp"; done
    prints="border.bmp tinted.bmp $prints"
}

# same_picture A B: with all colours and alpha.
same_picture() {
    ridgez convert -q --strip --format pam -c "$1" >"$scratch/first.pam"
    ridgez convert -q --strip --format pam -c "$2" | same - "$scratch/first.pam"
}

files_are_coded_by_their_pixels_and_come_back() {
    need jq
    make_prints
    for print in $prints; do
        expect 0 ridgez compress --level fast "$print"
        expect 0 ridgez decompress -c "$print.rdz"
        same "$OUT" "$print"
        expect 0 ridgez info --json "$print.rdz"
        json '.files[0] | .content == "file" and .kind == "grey" and .version == 3'
        json '.files[0] | [.alpha, .tinted] == (.file | [startswith("b"), startswith("t")])'
    done
}

they_take_under_four_fifths_of_xz() {
    need xz
    for print in border.bmp tinted.bmp; do
        ours=$(ridgez compress -c "$IMAGES/$print" | wc -c)
        theirs=$(xz -9 <"$IMAGES/$print" | wc -c)
        [ $((5 * ours)) -le $((4 * theirs)) ] || fail "$print takes $ours bytes, and by xz $theirs"
    done
}

an_image_alone_keeps_its_alpha_and_tints() {
    make_prints
    for print in $prints; do
        expect 0 ridgez compress --level fast --image-only --verify "$print"
        expect 0 ridgez decompress -o "back-$print" "$print.rdz"
        same_picture "back-$print" "${print%.*}.bmp"
    done
    # The corner is transparent, and one of the tints is 120, 99, 78.
    equal "$(tail -c 2 back-border.pam | od -An -tu1 | xargs)" '255 0'
    ridgez convert -q --format plain-ppm -c back-tinted.png | tr '\n' ' ' | grep -q ' 120 99 78 '
}

a_tinted_print_is_its_entries_in_order_of_lightness() {
    cp "$IMAGES/tinted.bmp" .
    expect 0 ridgez convert --format plain-pgm -o ranks.pgm tinted.bmp
    said 'cannot hold the tints'
    ridgez convert -q --format plain-ppm -o colours.ppm tinted.bmp
    # The entries are 15 apart in red, and those in use are neighbours.
    sed 1,3d ranks.pgm | xargs -n 1 >ranks
    sed 1,3d colours.ppm | xargs -n 3 | paste -d ' ' ranks - >pairs
    equal "$(awk '{ print $2 - 15 * $1 }' pairs | sort -u | grep -c .)" 1
    equal "$(sort -n ranks | head -n 1)" 0
}

alpha_is_never_dropped() {
    expect 1 ridgez convert -o border.pgm "$IMAGES/border.bmp"
    said 'cannot hold'
}

they_are_measured_and_binarized() {
    make_prints
    for print in $prints; do
        expect 0 ridgez entropy --level fast "$print"
        ridgez binarize -q --format pbm -o "$print.pbm" "$print"
        same "$print.pbm" "${print%.*}.bmp.pbm"
    done
    need jq
    for print in border.bmp tinted.bmp; do
        expect 0 ridgez mi --json --level fast $print "$SOURCE_DIR/tests/golden/binarize/y.pgm"
        json '[.. | .overlap_pixels? | numbers] | min > 3000'
    done
}

they_are_references_in_any_format() {
    make_prints
    golden=$SOURCE_DIR/tests/golden/binarize
    for print in border tinted; do
        for x in x.pbm y.pgm; do
            ridgez compress -f --level fast --given $print.bmp -o x.rdz "$golden/$x"
            expect 1 ridgez decompress -c x.rdz
            expect 0 ridgez decompress --given $print.png -c x.rdz
            same "$OUT" "$golden/$x"
        done
    done
}

# Two of the files differ only in alpha, so neither may become a copy of the other.
an_archive_keeps_them() {
    need jq
    mkdir in
    cd in
    make_prints
    cp border.pam other.pam
    flip_bit other.pam $(($(size_of other.pam) - 1))
    cd ..
    expect 0 ridgez pack files.rdza in
    expect 0 ridgez list --json files.rdza
    json '.entries | all(.content == "file") and any(.copy)'
    expect 0 ridgez unpack --out-dir files files.rdza
    expect 0 ridgez pack --level fast --image-only images.rdza in
    expect 0 ridgez diff images.rdza
    expect 0 ridgez unpack --out-dir images images.rdza
    for print in $prints other.pam; do
        same "files/in/$print" "in/$print"
        same_picture "images/in/$print" "in/$print"
    done
}

# Release 0.2.0 deflated these files.
released_streams_and_entries_open() {
    released=$SOURCE_DIR/tests/golden/v2
    ridgez unpack "$released/deflated_prints.rdza"
    expect 0 ridgez diff "$released/deflated_prints.rdza"
    for print in border tinted; do
        same $print.bmp "$IMAGES/$print.bmp"
        expect 0 ridgez decompress -o $print.png "$released/deflate_$print.rdz"
        same_picture $print.png $print.bmp
    done
}

run_tests files_are_coded_by_their_pixels_and_come_back they_take_under_four_fifths_of_xz \
    an_image_alone_keeps_its_alpha_and_tints a_tinted_print_is_its_entries_in_order_of_lightness \
    alpha_is_never_dropped they_are_measured_and_binarized they_are_references_in_any_format \
    an_archive_keeps_them released_streams_and_entries_open
