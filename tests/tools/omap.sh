#!/bin/sh
# ridgez omap, and coding by a given orientation map.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"

prints() {
    cp "$SOURCE_DIR/corpus/prints/106_1.png" a.png
    cp "$SOURCE_DIR/corpus/prints/107_1.png" b.png
    chmod 644 a.png b.png
}

a_print_comes_back_by_its_map() {
    need jq
    prints
    expect 0 ridgez omap a.png b.png
    only_files a.png b.png a.omap.png b.omap.png
    expect 0 ridgez compress --verify --omap given --omap-file a.omap.png a.png
    [ ! -s "$ERR" ] || fail "its own map gives a warning: $(cat "$ERR")"
    ridgez decompress --omap-file a.omap.png --omap given -c a.png.rdz | same - a.png
    ridgez omap -o map.pgm a.png
    equal "$(head -n 3 map.pgm | tr '\n' ' ')" 'P5 72 96 255 '
    expect 0 ridgez test --omap-file map.pgm a.png.rdz
    expect 0 ridgez info a.png.rdz
    printed 'orientation map with checksum [0-9a-f]{8} \(needs --omap-file\)'
    expect 0 ridgez info --json a.png.rdz
    json '.files[0] | .needs_map and (.conditional | not) and (.map_checksum | length) == 8'
}

a_missing_or_wrong_map_is_named() {
    prints
    ridgez omap a.png b.png
    ridgez compress --omap-file a.omap.png -o s.rdz a.png
    expect 1 ridgez decompress s.rdz
    said 'missing reference: .*orientation map; name it with --omap-file'
    expect 1 ridgez decompress --omap-file b.omap.png s.rdz
    said 'wrong reference: .*different orientation map \(--omap-file b.omap.png\)'
    absent s
    expect 1 ridgez test --omap-file none.png s.rdz
    said none.png
    printf 'P2 3 1 255 0 1 2\n' >small.pgm
    expect 1 ridgez compress --omap-file small.pgm a.png
    said 'map is 3x1, but a print of 288x384 needs one of 72x96'
    expect 0 ridgez compress --omap-file b.omap.png a.png
    said 'does not follow the ridges'
    expect 1 ridgez compress -f --omap-file a.omap.png -o a.omap.png a.png
    expect 0 ridgez test --omap-file a.omap.png s.rdz
}

maps_of_other_tools_serve() {
    need convert
    prints
    ridgez omap a.png
    ridgez compress --omap-file a.omap.png -o s.rdz a.png
    convert a.omap.png -sample 400% pixels.bmp
    convert a.omap.png -depth 16 -define png:bit-depth=16 deep.png
    convert a.omap.png PNG24:rgb.png
    for map in pixels.bmp deep.png rgb.png; do
        expect 0 ridgez test --omap-file $map s.rdz
    done
    convert a.omap.png -sample 25% blocks.pgm
    expect 0 ridgez compress --verify --omap-file blocks.pgm -o blocks.rdz a.png
    convert a.omap.png -auto-level stretched.png
    expect 1 ridgez compress --omap-file stretched.png a.png
    said 'whole degrees from 0 to 180'
    convert -size 72x96 xc:orange colour.png
    expect 1 ridgez compress --omap-file colour.png a.png
    said 'map is in colour'
}

# Its file reads as a bi-level image, whose values are in the palette.
a_map_of_one_direction_serves() {
    awk 'BEGIN { print "P1 64 64"; for (i = 0; i < 4096; i++) print int(i / 4) % 2 }' >stripes.pbm
    ridgez omap --format plain-pgm stripes.pbm
    equal "$(tail -n +4 stripes.omap.pgm | tr ' ' '\n' | grep . | sort -u)" 90
    ridgez omap stripes.pbm
    ridgez compress --image-only --omap-file stripes.omap.pgm -o s.rdz stripes.pbm
    expect 0 ridgez test --omap-file stripes.omap.png s.rdz
    sed '4,$s/90/45/g' stripes.omap.pgm >other.pgm
    expect 1 ridgez test --omap-file other.pgm s.rdz
}

grey_prints_and_pages_need_a_choice() {
    grey_ridges 0 >grey.pgm
    expect 0 ridgez omap grey.pgm
    expect 1 ridgez compress --omap-file grey.omap.png grey.pgm
    said 'bi-level print; --binarize'
    expect 1 ridgez entropy --omap given grey.pgm
    said 'use --binarize'
    expect 0 ridgez compress --binarize --verify --omap-file grey.omap.png grey.pgm
    { ridges 60 60 1 && ridges 60 60 2; } >pages.pbm
    expect 1 ridgez omap pages.pbm
    said 'pick one'
    expect 0 ridgez omap pages.pbm:2
    expect 1 ridgez compress --omap-file pages.2.omap.png pages.pbm
    said 'several pages'
    expect 0 ridgez entropy --omap-file pages.2.omap.png pages.pbm:2
}

conflicts_are_wrong_usage() {
    prints
    expect 2 ridgez compress --omap given a.png
    said 'needs --omap-file'
    expect 2 ridgez compress --omap coded --omap-file b.png a.png
    expect 2 ridgez compress --omap-file b.png --given b.png a.png
    expect 2 ridgez compress --omap-file b.png a.png b.png
    expect 2 ridgez entropy --omap-file b.png a.png b.png
    expect 2 ridgez mi --omap given a.png b.png
    expect 2 ridgez omap --overlay o.png a.png b.png
    expect 2 ridgez omap --json -c a.png
    expect 2 ridgez omap -o map.pbm a.png
    only_files a.png b.png
}

a_model_file_must_read_a_map() {
    prints
    weights=$SOURCE_DIR/codec/bilevel/weights
    ridgez omap a.png
    expect 1 ridgez compress --model "$weights/default_plain.rdzm" --omap-file a.omap.png a.png
    said 'wrong model: .*--given-map'
    expect 1 ridgez compress --model "$weights/map_plain.rdzm" a.png
    said 'needs --omap given'
    ridgez compress --model "$weights/map_plain.rdzm" --omap-file a.omap.png a.png
    expect 1 ridgez test --omap-file a.omap.png a.png.rdz
    said 'name it with --model'
    expect 0 ridgez test --model "$weights/map_plain.rdzm" --omap-file a.omap.png a.png.rdz
}

entropy_labels_its_figure() {
    need jq
    prints
    ridgez omap a.png
    ridgez compress --strip --omap-file a.omap.png a.png
    expect 0 ridgez entropy --json --omap given --level best a.png b.png
    json ".quantity == \"H(X|O)\" and .level == \"default\" and .files[0].bytes == $(size_of a.png.rdz)"
    expect 0 ridgez entropy --json --omap-file a.omap.png a.png
    json ".omap_file == \"a.omap.png\" and .total.bytes == $(size_of a.png.rdz)"
    expect 0 ridgez entropy --omap given a.png
    printed '--- H\(X\|O\), bits per'
    expect 0 ridgez entropy --json a.png
    json '.quantity == "H(X)"'
}

minutiae_are_listed_and_drawn() {
    need jq convert
    prints
    printf 'P1 1 1 0\n' >blank.pbm
    expect 1 ridgez omap --json a.png missing blank.pbm
    json '.files | map(.file) == ["a.png", "blank.pbm"] and .[1].minutiae == []'
    json '.files[0].minutiae | (map(.type) | unique) == ["bifurcation", "ending"]'
    json '.files[0].minutiae | all(.x < 288 and .y < 384 and .angle >= 0 and .angle < 360)'
    corner=$(jq -r 'last(.files[0].minutiae[] | select(.type == "bifurcation")) |
        "\(.x + 4 | round),\(.y + 4 | round)"' "$OUT")
    chmod 600 a.png
    expect 0 ridgez omap --overlay o.png a.png
    only_files a.png b.png blank.pbm o.png
    equal "$(convert o.png -format "%wx%h %[fx:p{$corner}.intensity]" info:)" '288x384 0'
    ridgez omap a.png
    equal "$(find . -name '*o*.png' -perm 600 | wc -l | tr -d ' ')" 2
    expect 1 ridgez omap --overlay o.png b.png
    expect 1 ridgez omap -f --overlay b.png b.png
    same b.png "$SOURCE_DIR/corpus/prints/107_1.png"
}

run_tests a_print_comes_back_by_its_map a_missing_or_wrong_map_is_named maps_of_other_tools_serve \
    a_map_of_one_direction_serves grey_prints_and_pages_need_a_choice conflicts_are_wrong_usage \
    a_model_file_must_read_a_map entropy_labels_its_figure minutiae_are_listed_and_drawn
