#!/bin/sh
# The recipes behind the figures and the built-in models, whole but tiny, on synthetic prints.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"

PYTHON=${PYTHON:-python3}

# Makes data/grey and data/bilevel. Finger 106 is a test finger.
data() {
    [ -n "${RIDGEZ_SLOW_TESTS:-}" ] || skip 'set RIDGEZ_SLOW_TESTS=1 to run it'
    built_with TIFF
    need convert
    "$PYTHON" -c 'import scipy, PIL' || skip "$PYTHON lacks SciPy or Pillow"
    mkdir -p data/grey/fvc2002-db1
    for name in 101_3 101_4 105_3 105_4 106_3; do
        convert "$SOURCE_DIR/corpus/prints/$name.png" -crop 160x160+64+112 +repage -blur 0x1 \
            +level 20%,80% -depth 8 -type Grayscale "data/grey/fvc2002-db1/$name.tif"
    done
    expect 0 "$PYTHON" "$SOURCE_DIR/corpus/make_bilevel.py" data
}

the_bilevel_sets_show_the_ridges() {
    data
    convert "$SOURCE_DIR/corpus/prints/101_3.png" -crop 160x160+64+112 +repage drawn.pbm
    for method in local otsu; do
        wrong=$(compare -metric AE drawn.pbm data/bilevel/$method/fvc2002-db1/101_3.pbm null: 2>&1) ||
            true
        [ "$wrong" -lt 2560 ] || fail "$method changes $wrong of 25600 pixels"
    done
    expect 1 "$PYTHON" "$SOURCE_DIR/corpus/make_bilevel.py" missing
}

training_makes_eight_models_that_code() {
    built_with OPENBLAS
    data
    expect 0 env STEPS=1 FONTS=Mono "$SOURCE_DIR/codec/bilevel/weights/train.sh" data out
    set -- data/bilevel/local/fvc2002-db1/105_[34].pbm
    for level in fast default best; do
        expect 0 ridgez compress -f --verify --model out/${level}_plain.rdzm -o x.rdz "$1"
        expect 0 ridgez compress -f --verify --model out/${level}_channel.rdzm --given "$2" \
            -o x.rdz "$1"
    done
    expect 0 ridgez compress -f --verify --model out/distilled_channel.rdzm --given "$2" -o x.rdz "$1"
    expect 0 ridgez entropy --omap given --model out/map_plain.rdzm "$1"
}

the_list_has_the_training_fingers_alone() {
    data
    expect 0 "$SOURCE_DIR/codec/bilevel/weights/training_prints.sh" data
    for print in data/grey/*/* data/bilevel/*/*/*; do
        case $print in */106_*) wanted=0 ;; *) wanted=1 ;; esac
        equal "$(grep -c "0x$(ridgez-lab checksums "$print")," "$OUT")" $wanted
    done
}

run_tests the_bilevel_sets_show_the_ridges training_makes_eight_models_that_code \
    the_list_has_the_training_fingers_alone
