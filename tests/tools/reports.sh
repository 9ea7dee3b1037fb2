#!/bin/sh
# The figures that info and entropy report.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"

info_shows_the_header() {
    need jq
    { ridges 30 20 && ridges 10 10; } >'a "b".pbm'
    ridgez compress ./*.pbm
    expect 1 ridgez info --json missing 'a "b".pbm.rdz'
    json '.files | length == 1 and .[0].file == "a \"b\".pbm.rdz"'
    json ".files[0].bytes == $(size_of ./*.rdz)"
    json '.files[0] | [.width, .height, .pages, .pixels, .format, .ppi_x, .conditional] ==
        [30, 20, 2, 700, "pbm", null, false]'
    expect 0 ridgez info ./*.rdz
    printed "30 x 20"
}

entropy_counts_the_bytes_that_compress_writes() {
    need jq
    cp "$SOURCE_DIR/corpus/prints/101_1.png" a.png
    ridges 64 48 >b.pbm
    for omap in auto none coded; do
        ridgez compress -f --strip --omap $omap a.png b.pbm
        expect 0 ridgez entropy --json --omap $omap a.png b.pbm
        json "[.files[].bytes] == [$(size_of a.png.rdz), $(size_of b.pbm.rdz)]"
        json '.total.bytes == ([.files[].bytes] | add) and .total.pixels == 288 * 384 + 64 * 48'
        json 'all(.files[], .total; .bytes == .header_bytes + .map_bytes + .pixel_bytes)'
        json 'all(.files[], .total; .bits_per_pixel * .pixels / 8 - .bytes | fabs < 0.001)'
        json 'all(.files[]; .ideal_bits / 8 / (.map_bytes + .pixel_bytes) - 1 | fabs < 0.05)'
        [ $omap != none ] || json '.total.map_bytes == 0'
    done
    json '.files[0] | .map_bytes > 0 and .finger_pixels > .pixels / 4 and .finger_pixels < .pixels'
    expect 0 ridgez entropy --omap coded a.png b.pbm
    printed "^ *$(cat a.png.rdz b.pbm.rdz | wc -c | tr -d ' ') .* total$"
}

entropy_does_not_count_text() {
    need jq
    printf 'P4\n# subject 4711\n8 1\nx' >a.pbm
    printf 'P4\n8 1\nx' >b.pbm
    expect 0 ridgez entropy --json a.pbm b.pbm
    json '.files[0].bytes == .files[1].bytes'
}

entropy_states_its_resolution() {
    need jq
    ridges 64 64 >none.pbm
    ridgez compress none.pbm
    for ppi in 72 96 1000; do ridgez decompress --ppi $ppi -o $ppi.png none.pbm.rdz; done
    expect 0 ridgez entropy --json none.pbm 72.png 96.png 1000.png
    said "72.png: warning: .*72 ppi.*--ppi"
    said "96.png: warning: .*96 ppi"
    json '[.files[].ppi_source, .total.ppi_source] == ["assumed", "assumed", "assumed", "tag", "mixed"]'
    json '[.files[] | .bits_per_mm2 / .bits_per_finger_pixel | floor] == [387, 387, 387, 1549]'
    expect 0 ridgez entropy --json --ppi 254x508 72.png
    json '.total | .ppi_source == "option" and (.finger_pixels / .finger_mm2 | round) == 200'
    expect 0 ridgez entropy -q none.pbm
    printed "500 ppi \(assumed\)"
}

entropy_of_nothing_is_null() {
    need jq
    printf 'P1 4 1 0000' >blank.pbm
    expect 1 ridgez entropy --json missing blank.pbm
    json '.total | [.files, .failed, .finger_pixels, .bits_per_finger_pixel] == [1, 1, 0, null]'
    expect 1 ridgez entropy --json missing
    json '.files == [] and .total.bits_per_pixel == null'
}

run_tests info_shows_the_header entropy_counts_the_bytes_that_compress_writes \
    entropy_does_not_count_text entropy_states_its_resolution entropy_of_nothing_is_null
