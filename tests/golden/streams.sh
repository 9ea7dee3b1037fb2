#!/bin/sh
# Files that stand for users' own, and must decode for good. The encoder may change, but all sets of
# kernels must write the same bytes.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"
. "$SOURCE_DIR/tests/golden/cases.sh"

check() {
    ${EMULATOR:+"$EMULATOR"} "$BUILD_DIR/tests/golden/check" "$@"
}

check_passes() {
    expect 0 check "$@"
    cat "$OUT" >>"$scratch/encoded-$RIDGEZ_CPU"
}

# Plain C, and each set that the build and this CPU have.
kernels_here() {
    echo c
    for RIDGEZ_CPU in avx2 neon; do
        export RIDGEZ_CPU
        check ../v1/stored_noise.rdz noise.pbm >/dev/null || [ $? != 77 ] || continue
        echo "$RIDGEZ_CPU"
    done
}

# Leaves what each set encodes in $scratch/encoded-SET.
every_set_of_kernels_decodes() {
    cd "$GOLDEN/images"
    for RIDGEZ_CPU in ${KERNELS:-$(kernels_here)}; do
        export RIDGEZ_CPU
        echo "kernels: $RIDGEZ_CPU"
        each_stream check_passes
        for archive in "$GOLDEN"/v*/*.rdza; do check_passes "$archive"; done
    done
    # portable.sh compares these lines between builds.
    for encoded in "$scratch"/encoded-*; do echo "encoded: $(cksum <"$encoded")"; done
}

every_set_of_kernels_agrees() {
    [ -e "$scratch/encoded-c" ] || every_set_of_kernels_decodes
    set -- "$scratch"/encoded-*
    [ $# -gt 1 ] || skip 'there is no second set of kernels to compare'
    for encoded; do same "$encoded" "$1"; done
}

the_checker_can_fail() {
    cd "$GOLDEN/images"
    expect 1 check ../v1/default_none.rdz b.pbm --file
    said 'other bytes'
    expect 1 check ../v1/default_none.rdz b.pbm
    said 'another image'
}

through_the_command() {
    expect 0 ridgez decompress ${given:+--given "$given"} ${model:+--model "$model"} \
        ${map:+--omap-file "$map"} -c "$1"
    same "$OUT" "$2"
}

the_command_agrees() {
    each_stream through_the_command
}

# An encoder may fall back to a stored stream, which would leave a model unchecked.
is_what_it_is_named() {
    base=${1##*/}
    expect 0 ridgez info --json "$1"
    json ".files[0] | .model == \"${base%%_*}\" and .conditional == (\"$given\" != \"\")"
    json ".files[0].needs_map == (\"$map\" != \"\")"
}

the_streams_cover_every_model() {
    need jq
    each_stream is_what_it_is_named
    equal "$(cd "$GOLDEN" && ls ./v*/*.rdz)" \
        "$(awk '$1 != "#" { print "./" $1 }' "$GOLDEN/streams.txt" | sort)"
}

the_archives_keep_their_entries() {
    need jq
    expect 0 ridgez list --json "$GOLDEN/v1/parts.rdza"
    json '.total.entries == 7'
    json '[.entries[] | select(.copy).reference] == ["moved1.pbm", "moved3.pbm"]'
    json '[.entries[] | select(.depth > 0 and (.copy | not)).level] == ["fast", "default", "best"]'
    json '.entries[-2:] | map(.name + " " + .mode + " " + .modified) ==
        ["moved4.pbm 0644 2020-02-20T20:20:20Z", "pages.pgm 0755 1969-07-20T20:17:40Z"]'
    expect 0 ridgez list --json "$GOLDEN/v1/index.rdza"
    json '.total.entries == 130'
    expect 0 ridgez list --json "$GOLDEN/v2/collection.rdza"
    json '[.entries[] | select(.reference) | .copy] | unique == [false, true]'
    json '[.entries[].content] | unique == ["bytes", "file", "image"]'
    json '.folders | map(select(.mode != "0755").name) == ["in/private/"]'
    expect 0 ridgez list --json "$GOLDEN/v2/sensor.rdza"
    json '.entries | length == 2 and all(.sensor)'
    expect 0 ridgez list --json "$GOLDEN/v3/links.rdza"
    json '(.entries | map(.link)) == ["small.pbm", null]'
    json '(.folders | map(.mode)) == ["0755", "2755", "1755"]'
    expect 0 ridgez list --json "$GOLDEN/v3/wsq.rdza"
    json '.entries | map([.content, .wsq_images, .copy]) ==
        [["file", 2, false], ["bytes", 3, false], ["bytes", 1, false], ["file", 2, true]]'
    expect 0 ridgez test "$GOLDEN"/v*/*.rdza
}

# A stream names a built-in model by number alone, so released weights may never change.
weights_are_unchanged() {
    equal "$(cd "$SOURCE_DIR/codec/bilevel/weights" && cut -d' ' -f3 "$GOLDEN/v1/weights.cksum" | xargs cksum)" \
        "$(cat "$GOLDEN/v1/weights.cksum")"
}

run_tests every_set_of_kernels_decodes every_set_of_kernels_agrees the_checker_can_fail \
    the_command_agrees the_streams_cover_every_model the_archives_keep_their_entries \
    weights_are_unchanged
