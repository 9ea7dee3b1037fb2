#!/bin/sh
# The second decoder, which follows ridgez(5), reads every golden file.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"
. "$SOURCE_DIR/tests/golden/cases.sh"

# decode FILE: into $images, with $given, $model and $map if they are set.
decode() {
    rm -rf "$images" && mkdir "$images" &&
        "$BUILD_DIR/tests/reference/decode" ${given:+-g "$given"} ${model:+-m "$model"} \
            ${map:+-o "$map"} "$SOURCE_DIR/codec/bilevel/weights" "$1" "$images"
}
images=$scratch/images given='' model='' map=''

# check_off FILE...: they were read, and what was printed is kept under the name of the first.
check_off() {
    cp "$OUT" "$scratch/${1##*/}.txt"
    for file; do echo "${file##*/}"; done >>"$scratch/read"
}

gives_its_image() {
    expect 0 decode "$1"
    same "$images/1.pnm" "$2"
    check_off "$1" ${model:+"$model"}
}

# An entry holds the image of its base name.
gives_its_images() {
    expect 0 decode "$1"
    awk '$1 == "entry" && $NF !~ /\/$/ { print $2, $NF }' "$OUT" >"$scratch/entries"
    [ -s "$scratch/entries" ] || fail "$1 has no entries"
    while read -r number entry; do
        case $entry in
        */link) printf small.pbm | same "$images/$number.pnm" - ;;
        */zeros) head -c 600000 /dev/zero | same "$images/$number.pnm" - ;;
        *) same "$images/$number.pnm" "$GOLDEN/images/${entry##*/}" ;;
        esac
    done <"$scratch/entries"
    check_off "$1"
}

every_file_decodes() {
    for archive in "$GOLDEN"/v*/*.rdza; do gives_its_images "$archive"; done
    each_stream gives_its_image
    equal "$(echo weights.cksum | sort -u - "$scratch/read")" "$(cd "$GOLDEN" && find v1 v2 v3 -type f | cut -d/ -f2 | sort)"
    headers_agree
    entries_agree
}

# says FILE PATTERN...: each is a whole line of what decoding it printed.
says() {
    cp "$scratch/$1.txt" "$OUT"
    shift
    for line; do printed "^$line\$"; done
}

headers_agree() {
    says default_pages.rdz 'page source 2 unit 1 569/1 569/1 maxval 200 200,30 200,30 200,30 200,200'
    says fast_colours.rdz 'page source 8 unit 1 500/1 500/1 maxval 1000 1000,10 900,20 700,300 1000,1000'
    says fast_tinted_alpha.rdz 'page source 3 tints of 255 70,60,110,255 130,120,170,255 200,190,230,128 255,0,0,0'
    says default_text.rdz 'page source 1 text Comment<00>Finger: left index<0A>a synthetic print<00>'
}

entries_agree() {
    says parts.rdza 'entry . kind 1 644 1582230020 0 moved4.pbm' \
        'entry . kind 2 644 1582230020 0 copy/moved3.pbm' \
        'entry . kind 0 755 -14182940 123456789 pages.pgm'
    equal "$(grep -c ^entry "$OUT")" 7
    equal "$(grep -c ^entry "$scratch/index.rdza.txt")" 130
    says collection.rdza 'entry .* kind 5 700 1582230020 0 in/private/' \
        'entry .* kind 6 644 1582230020 0 in/zeros'
    says links.rdza 'entry .* kind 5 1755 .* in/sticky/' 'entry .* kind 5 2755 .* in/setgid/'
    says wsq.rdza 'entry . kind 6 644 .* in/print.wsq' 'entry . kind 6 644 .* in/only_wsq.an2' \
        'entry . kind 0 644 .* in/copy/wsq_and_raw.an2' 'entry . kind 2 644 .* in/wsq_and_raw.an2'
}

# refuses FILE OFFSET MESSAGE: with one bit flipped there. A negative offset counts from the end.
refuses() {
    cp "$GOLDEN/v1/$1" damaged
    chmod u+w damaged
    flip_bit damaged $(($2 < 0 ? $(size_of damaged) + $2 : $2))
    expect 1 decode damaged
    said "$3"
}

damage_is_refused() {
    refuses stored_noise.rdz 9 "header's CRC"
    refuses stored_noise.rdz -2 "page's checksum"
    refuses fast_margins.rdz -20 "wrong length|page's checksum"
    refuses parts.rdza 25 "commit's CRC"
    refuses parts.rdza 60 "record's CRC"
    model=$GOLDEN/v1/nn.rdzm
    expect 1 decode "$GOLDEN/v1/file_lr.rdz"
    said 'wrong model'
    given=$GOLDEN/images/b.pbm
    expect 1 decode "$GOLDEN/v1/fast_given.rdz"
    said 'wrong given print'
    map=$GOLDEN/images/map_other.pgm
    expect 1 decode "$GOLDEN/v3/default_map.rdz"
    said 'wrong given map'
}

run_tests every_file_decodes damage_is_refused
