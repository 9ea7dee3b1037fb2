#!/bin/sh
# ridgez identify.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"

# The gallery has three fingers and a note. The probe is another impression of the second.
make_gallery() {
    need jq
    mkdir -p gallery/deeper
    cp "$SOURCE_DIR"/corpus/prints/10[12]_1.png gallery
    ridgez convert -q -o gallery/deeper/103_1.pbm "$SOURCE_DIR/corpus/prints/103_1.png"
    echo notes >gallery/README
    cp "$SOURCE_DIR/corpus/prints/102_2.png" probe.png
    cp "$SOURCE_DIR/corpus/prints/104_2.png" stranger.png
}

the_mate_is_first_and_alone_accepted() {
    make_gallery
    expect 0 ridgez identify --json --gallery gallery probe.png stranger.png
    json '[.probes[].file] == ["probe.png", "stranger.png"] and .gallery_prints == 3'
    json '.probes[0].matches | .[0].name == "gallery/102_1.png" and .[0].bits > 500'
    json '[.probes[].matches[].accepted] == [true, false, false, false, false, false]'
    json 'all(.probes[]; [.matches[].score] | . == (sort | reverse))'
    json ".probes[0].matches[0].pose.matrix == $(ridgez align --json probe.png gallery/102_1.png | jq -c .matrix)"
    expect 0 ridgez identify --top 1 --gallery gallery probe.png
    printed '^ +1 yes .* gallery/102_1.png$'
    equal "$(grep -c gallery/ "$OUT")" 1
    only_files gallery/101_1.png gallery/102_1.png gallery/README gallery/deeper/103_1.pbm \
        probe.png stranger.png
}

a_small_square_is_enough() {
    make_gallery
    for seed in 1 2 1; do
        expect 0 ridgez identify --json --crop 64 --seed $seed --gallery gallery probe.png
        json '.probes[0] | .crop.side == 64 and (.matches[0] | .accepted and .bits < 500)'
        json '.probes[0].matches[0].name == "gallery/102_1.png"'
        jq -c .probes "$OUT" >>seen
    done
    equal "$(sort -u seen | wc -l)" 2
    expect 0 ridgez identify --json --crop 999 --gallery gallery probe.png
    json '.probes[0] | .matches == [] and (.reason | test("no square"))'
}

the_angle_can_be_limited() {
    make_gallery
    need convert
    convert probe.png -rotate 90 turned.png
    expect 0 ridgez identify --json --gallery gallery turned.png
    json '.probes[0].matches[0] | .accepted and (.pose.angle | fabs) > 60'
    expect 0 ridgez identify --json --max-angle 30 --gallery gallery turned.png
    json '.probes[0].matches | all(.[]; (.accepted | not) and (.pose.angle | fabs) <= 36.1)'
}

any_kind_of_gallery_gives_the_same() {
    make_gallery
    ridgez pack -q --level fast gallery.rdza gallery
    printf '\357\273\277Path;Finger\r\n' >list.csv
    printf 'gallery/%s;a\r\n' 101_1.png 102_1.png deeper/103_1.pbm >>list.csv
    for gallery in gallery gallery.rdza list.csv; do
        expect 0 ridgez identify --json --crop 64 --gallery $gallery probe.png
        jq -c .probes "$OUT" >>seen
    done
    equal "$(sort -u seen | wc -l)" 1
    ridgez compress --out-dir streams probe.png gallery/10[12]_1.png
    cp gallery/102_1.png nameless
    for gallery in streams streams/102_1.png.rdz nameless; do
        expect 0 ridgez identify --json --crop 64 --gallery $gallery streams/probe.png.rdz
        json "any(.probes[0].matches[]; .bits == $(jq '.[0].matches[0].bits' seen | sed 1q))"
    done
    for finger in 1 2; do ridgez convert -q -c --format pbm gallery/10${finger}_1.png; done >two.pbm
    expect 0 ridgez identify --json --top 1 --gallery two.pbm two.pbm
    json '[.probes[] | .file, .matches[].name] == ["two.pbm:1", "two.pbm:1", "two.pbm:2", "two.pbm:2"]'
    expect 0 ridgez identify --json --gallery two.pbm:2 probe.png
    json '.gallery_prints == 1 and .probes[0].matches[0].accepted and .binarizer == null'
}

grey_prints_are_binarized() {
    need jq
    ridgez-lab synth --grey --fingers 2 --impressions 2 --size 160x160 --out-dir gallery
    mv gallery/101_2.png probe.png
    for option in --quiet --binarize=ridge; do
        expect 0 ridgez identify --json $option --gallery gallery probe.png
        json '.probes[0].matches[0] | .accepted and .name == "gallery/101_1.png"'
        json '.binarizer != null'
    done
    expect 0 ridgez identify --json --invert --gallery gallery probe.png
    json '.binarizer_invert'
}

bad_input_is_named_and_the_rest_goes_on() {
    make_gallery
    head -c 300 probe.png >"gallery/$(printf 'bad\033_1.png')"
    cp probe.png "gallery/$(printf '"\033[31m_1.png')"
    expect 1 ridgez identify --json --crop 64 --gallery gallery missing.png probe.png
    said 'bad\\x1b_1.png'
    said missing.png
    json '.gallery_prints == 4 and (.probes | length) == 1'
    expect 1 ridgez identify --crop 64 --gallery gallery probe.png
    printed '"\\x1b\[31m_1.png'
    expect 1 ridgez identify --gallery nowhere probe.png
    said nowhere
    ridgez pack -q notes.rdza gallery/README
    expect 1 ridgez identify --gallery notes.rdza probe.png
    said 'holds no prints'
    expect 2 ridgez identify probe.png
    expect 2 ridgez identify --top 0 --gallery gallery probe.png
    expect 2 ridgez identify --max-angle -1 --gallery gallery probe.png
}

run_tests the_mate_is_first_and_alone_accepted a_small_square_is_enough the_angle_can_be_limited \
    any_kind_of_gallery_gives_the_same grey_prints_are_binarized \
    bad_input_is_named_and_the_rest_goes_on
