#!/bin/sh
# Streams that must decode for good, on every set of kernels. Plain ones must also be written again
# byte for byte; the others rest on floating-point alignment, so only their decoding is fixed.
# With RIDGEZ_NEW_GOLDEN=1 it writes the streams that are missing. weights.cksum is the output of
# `cksum ./*.rdzm` in codec/weights.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"
GOLDEN=$SOURCE_DIR/tests/golden

# golden NAME IMAGE GIVEN|- [OPTION...]
golden() {
    stream=$GOLDEN/$1.rdz image=$GOLDEN/$2 given=$3
    shift 3
    if [ "$given" = - ]; then given=; else given=--given=$GOLDEN/$given; fi
    if [ -n "${RIDGEZ_NEW_GOLDEN:-}" ] && [ ! -e "$stream" ]; then
        ridgez compress ${given:+"$given"} "$@" -o "$stream" "$image"
    fi
    for RIDGEZ_CPU in c ''; do
        export RIDGEZ_CPU
        expect 0 ridgez decompress ${given:+"$given"} -c "$stream"
        same "$OUT" "$image"
        if [ -z "$given" ]; then
            expect 0 ridgez compress "$@" -c "$image"
            same "$OUT" "$stream"
        else
            expect 1 ridgez test "$stream"
            said "missing reference"
        fi
    done
}

plain_streams() {
    golden auto x.pbm -
    golden mapped x.pbm - --omap coded
    golden unmapped y.pbm - --omap none
    golden inverted inverted.pbm -
    golden stored noise.pbm -
    golden pages pages.pgm -
}

conditional_streams() {
    golden given x.pbm y.pbm
    golden given_mapped x.pbm y.pbm --omap coded --deform 3
    golden given_searched y.pbm x.pbm --deform 1
    golden given_itself crop.pbm crop.pbm
}

# A stream names a built-in model by number alone, so its weights may never change.
weights_are_unchanged() {
    cd "$SOURCE_DIR/codec/weights"
    cksum ./*.rdzm >"$OUT"
    same "$OUT" "$GOLDEN/weights.cksum"
}

run_tests plain_streams conditional_streams weights_are_unchanged
