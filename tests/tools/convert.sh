#!/bin/sh
# ridgez convert, the formats that are only read, and picking one image of several.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"

# greys WIDTH HEIGHT SEED
greys() {
    pgmnoise -randomseed "$3" "$1" "$2" | pnmsmooth -quiet
}

# transaction FILE...: a type-14 record around each file, which is 40x30 pixels if it is raw.
transaction() {
    printf '1.001:%06d\0351.003:1\037%02d' $((24 + 6 * $#)) $#
    for file; do printf '\03614\03701'; done
    printf '\034'
    for file; do
        printf '14.001:%06d\035' $((82 + $(size_of "$file")))
        printf '14.006:40\03514.007:30\03514.008:1\03514.009:569\03514.010:569\03514.013:7\03514.999:'
        cat "$file"
        printf '\034'
    done
}

the_images_of_a_record_become_files_whose_names_sort() {
    need pgmnoise pnmsmooth pngtopam identify
    for i in 01 02 03 04 05 06 07 08 09 10; do
        greys 40 30 "${i#0}" >$i.pgm
        tail -c 1200 $i.pgm >$i.raw
    done
    transaction ./*.raw >card.eft
    expect 0 ridgez convert --out-dir out card.eft
    set -- out/*
    equal "$# $1 ${10}" '10 out/card.01.png out/card.10.png'
    for file; do pngtopam "$file"; done >all.pgm
    cat ./??.pgm | same - all.pgm
    equal "$(identify -units PixelsPerInch -format '%[fx:round(resolution.x)] %[Finger Position]' "$1")" '569 7'
    expect 1 ridgez convert --out-dir out card.eft
    said 'exists'
    expect 1 ridgez convert -o one.png card.eft
    said 'has 10 images.*--out-dir'
    expect 0 ridgez convert card.eft:3
    same card.03.png out/card.03.png
}

names_and_formats_follow_the_request() {
    need pgmnoise pnmsmooth pngtopam
    greys 40 30 1 >101.1
    expect 0 ridgez convert 101.1
    pngtopam 101.1.png | same - 101.1
    expect 0 ridgez convert -o a.pgm 101.1.png
    same a.pgm 101.1
    expect 1 ridgez convert -f 101.1.png
    expect 1 ridgez convert --format pbm a.pgm
    said 'PBM cannot hold'
    expect 2 ridgez convert --format wsq a.pgm
    expect 2 ridgez convert -o a.jp2 a.pgm
    only_files 101.1 101.1.png a.pgm
}

raw_pixels_need_their_size() {
    need pgmnoise pnmsmooth
    greys 40 30 1 >a.pgm
    tail -c 1200 a.pgm >dump.raw
    expect 1 ridgez convert dump.raw
    said 'not an image.*--raw'
    expect 1 ridgez convert --raw 40x31 dump.raw
    said 'has 1200 bytes, and raw pixels of 40x31 take 1240'
    expect 2 ridgez convert --raw 40 dump.raw
    expect 0 ridgez convert --raw 40x30 --format pgm dump.raw
    same dump.pgm a.pgm
}

one_image_of_several_is_picked_by_its_number() {
    x=$SOURCE_DIR/tests/tools/pair/x.pbm y=$SOURCE_DIR/tests/tools/pair/y.pbm
    cat "$y" "$x" >both.pbm
    expect 1 ridgez align both.pbm "$y"
    said 'has 2 images.*both.pbm:1 to both.pbm:2'
    expect 1 ridgez align both.pbm:3 "$y"
    said 'has no image 3'
    ridgez compress --given "$y" -o given.rdz "$x"
    expect 1 ridgez decompress --given both.pbm:2 -o back.pbm given.rdz
    expect 0 ridgez decompress --given both.pbm:1 -o back.pbm given.rdz
    same back.pbm "$x"
    cp "$y" both.pbm:2
    expect 0 ridgez decompress --given both.pbm:2 -fo back.pbm given.rdz
}

# card_with_a_bad_image: card.an2 holds 1.pgm, then an image in no known compression, then 3.pgm.
card_with_a_bad_image() {
    for i in 1 3; do
        ridges 40 30 $i >$i.pbm
        ridgez convert -q --format pgm $i.pbm
        tail -c 1200 $i.pgm >$i.raw
    done
    echo 'some other compression' >2.other
    transaction 1.raw 2.other 3.raw >card.an2
}

a_bad_image_blocks_no_other() {
    card_with_a_bad_image
    ridgez convert 1.pbm
    head -c $(($(size_of 1.png) - 20)) 1.png | cat 1.pbm - 3.pbm >joined
    for input in card.an2 joined; do
        base=${input%.*}
        expect 1 ridgez convert --strip --format pbm "$input"
        said "$input: image 2: "
        same "$base.1.pbm" 1.pbm
        absent "$base.2.pbm"
        same "$base.3.pbm" 3.pbm
        expect 0 ridgez convert -f --strip -o third.pbm "$input:3"
        same third.pbm 3.pbm
        expect 1 ridgez convert "$input:2"
        said 'image 2: '
        expect 0 ridgez entropy "$input:3"
        expect 1 ridgez entropy --json "$input"
        said 'image 2: '
        printed '"pages": *2,'
        expect 1 ridgez binarize -f --strip -o both.pbm "$input"
        said 'image 2: '
        cat 1.pbm 3.pbm | same - both.pbm
        expect 0 ridgez compress -f "$input"
        ridgez decompress -c "$input.rdz" | same - "$input"
        expect 1 ridgez mi "$input" 1.pbm
        said "has 3 images.*$input:1 to $input:3"
    done
}

images_that_fail_alike_share_a_message() {
    card_with_a_bad_image
    transaction 2.other 2.other 2.other 1.raw 2.other >card.an2
    for command in convert entropy; do
        expect 1 ridgez $command card.an2
        equal "$(cut -d: -f3 "$ERR" | xargs)" 'images 1 to 3 image 5'
    done
    expect 1 ridgez convert card.an2:2
    said 'image 2: '
}

a_file_with_a_bad_image_is_kept_whole_or_not_at_all() {
    card_with_a_bad_image
    expect 0 ridgez compress card.an2
    ridgez decompress -c card.an2.rdz | same - card.an2
    expect 1 ridgez compress --image-only -o image.rdz card.an2
    said 'image 2: '
    absent image.rdz
    for option in --level=fast --image-only; do
        expect 0 ridgez pack -f $option cards.rdza card.an2
        expect 0 ridgez unpack -f --out-dir out cards.rdza
        same out/card.an2 card.an2
    done
}

a_file_in_a_record_is_coded_by_its_pixels() {
    grey_ridges 0 >print.pgm
    transaction print.pgm >card.an2
    expect 0 ridgez compress --level fast --verify print.pgm card.an2
    [ "$(size_of card.an2.rdz)" -lt $(($(size_of print.pgm.rdz) + 300)) ] ||
        fail "$(size_of card.an2.rdz) bytes, and $(size_of print.pgm.rdz) for the print alone"
}

# Release 0.2.0 passed over types 7, 16 and 19, so its streams of such records were of use as images.
the_good_images_come_out_of_a_stream() {
    card_with_a_bad_image
    cat 1.pbm 3.pbm >both.pbm
    head -c 100 3.pbm | cat both.pbm - >cut.pbm
    expect 0 ridgez compress card.an2 cut.pbm
    expect 1 ridgez decompress --strip -o card.pbm card.an2.rdz
    said 'image 2: '
    same card.pbm both.pbm
    expect 1 ridgez decompress --strip -o rest.pbm cut.pbm.rdz
    said 'image 3: '
    same rest.pbm both.pbm
}

a_colour_or_bad_image_costs_a_record_only_its_own_bytes() {
    grey_ridges 0 >print.pgm
    ridgez convert print.pgm
    printf 'P6 3 1 255 abcdefghi' >colour
    echo 'some other compression' >unknown
    head -c 60 print.png >damaged
    transaction print.png >alone.an2
    expect 0 ridgez compress --level fast alone.an2
    limit=$(($(size_of alone.an2.rdz) + 150))
    for other in colour unknown damaged; do transaction $other print.png >$other.an2; done
    transaction print.png print.png | head -c $(($(size_of alone.an2) + 50)) >cut.an2
    for card in cut unknown damaged colour; do
        expect 0 ridgez compress --level fast --verify $card.an2
        [ $card = colour ] || said 'warning: image [12] is kept as bytes: '
        [ "$(size_of $card.an2.rdz)" -lt $limit ] || fail "$card: $(size_of $card.an2.rdz) bytes"
    done
    equal "$(cat "$ERR")" ''
    expect 0 ridgez decompress --strip -o decoded.pam colour.an2.rdz
    expect 0 ridgez convert --strip --format pam colour.an2
    cat colour.1.pam colour.2.pam | same - decoded.pam
    expect 0 ridgez pack --level fast cards.rdza colour.an2 unknown.an2
    expect 1 ridgez unpack --strip --format pam --out-dir out cards.rdza
    said 'image 1 is left out: '
    same out/colour.pam decoded.pam
    same out/unknown.pam colour.2.pam
}

an_ihead_file_is_named() {
    printf '288\0\0\0\0\0' >print.raw
    head -c 1488 /dev/zero >>print.raw
    expect 1 ridgez convert print.raw
    said 'NIST IHead'
    ! grep -q -e --raw "$ERR" || fail 'its bytes are not bare pixels'
}

# reads FILE PNM: also inside a record, and when joined to itself. Cut short, it is refused.
reads() {
    expect 0 ridgez convert -f --strip -o "back.${2#*.}" "$1"
    same "back.${2#*.}" "$2"
    transaction "$1" >record
    cat "$1" "$1" >joined
    expect 0 ridgez convert -f --strip --format "${2#*.}" record joined
    for name in record joined.1 joined.2; do same "$name.${2#*.}" "$2"; done
    head -c $(($(size_of "$1") - 40)) "$1" >short
    expect 1 ridgez convert short
    said 'damaged JPEG'
}

jpeg() {
    built_with JPEG
    need pgmnoise pnmsmooth pnmtojpeg jpegtopnm pgmtoppm identify
    greys 37 21 1 >a.pgm
    for kind in -baseline -progressive; do
        pnmtojpeg $kind -density=500x569dpi -comment 'left thumb' a.pgm >a.jpg
        jpegtopnm -quiet a.jpg >b.pgm
        reads a.jpg b.pgm
    done
    expect 0 ridgez convert a.jpg
    equal "$(identify -units PixelsPerInch -format '%[fx:round(resolution.y)] %c' a.png)" '569 left thumb'
    transaction a.pgm a.jpg >card.an2
    expect 0 ridgez entropy --level fast card.an2
    said 'its format is lossy'
    pgmtoppm red a.pgm | pnmtojpeg >red.jpg
    jpegtopnm -quiet red.jpg >red.ppm
    reads red.jpg red.ppm
}

jpeg2000() {
    built_with JPEG2000
    need pgmnoise pnmsmooth pamtojpeg2k pamdepth pgmtoppm
    greys 37 33 1 >8.pgm
    pamdepth 4095 8.pgm >12.pgm
    pgmtoppm red 8.pgm >red.ppm
    for source in 8.pgm 12.pgm red.ppm; do
        pamtojpeg2k $source >a.j2k
        reads a.j2k $source
    done
    pamtojpeg2k -tilewidth=16 -tileheight=16 -sop -eph 8.pgm >a.j2k
    reads a.j2k 8.pgm
    # This bit of the coding style says that packets may start with a marker. None of them does.
    pamtojpeg2k 8.pgm >a.j2k
    style=$(od -An -v -tx1 a.j2k | xargs | awk '{ print (index($0, "ff 52 00 0c") - 1) / 3 + 4 }')
    printf '\2' | dd of=a.j2k bs=1 seek="$style" conv=notrunc 2>/dev/null
    reads a.j2k 8.pgm
}

run_tests the_images_of_a_record_become_files_whose_names_sort names_and_formats_follow_the_request \
    raw_pixels_need_their_size one_image_of_several_is_picked_by_its_number \
    a_bad_image_blocks_no_other a_file_with_a_bad_image_is_kept_whole_or_not_at_all \
    the_good_images_come_out_of_a_stream a_colour_or_bad_image_costs_a_record_only_its_own_bytes \
    images_that_fail_alike_share_a_message a_file_in_a_record_is_coded_by_its_pixels \
    an_ihead_file_is_named jpeg jpeg2000
