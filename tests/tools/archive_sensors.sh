#!/bin/sh
# Archives of grey prints learn the pattern of their sensor.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"

# synth FOLDER SEED FINGERS IMPRESSIONS: each seed is another sensor.
synth() {
    ridgez-lab synth -q --grey --noise 0 --size 80x80 --format pgm --out-dir "$1" --seed "$2" --fingers "$3" \
        --impressions "$4"
}

(cd "$scratch" && synth in 1 49 1 && mv in/101_1.pgm later.pgm &&
    ridgez pack -j1 --level fast whole.rdza in) || exit 99

# users ARCHIVE: how many entries are coded with a pattern.
users() {
    ridgez list --json "$1" | grep -c '"sensor": true' || true
}

# wipe FILE OFFSET
wipe() {
    dd if=/dev/zero of="$1" bs=1 seek="$2" count=64 conv=notrunc 2>/dev/null
}

the_pattern_pays_and_serves_later_adds() {
    cp -R ../in ../later.pgm .
    ridgez pack -j3 --level fast a.rdza in
    ridgez pack --level fast --no-references alone.rdza in
    equal "$(users a.rdza) $(users alone.rdza)" '48 0'
    [ "$(size_of a.rdza)" -lt "$(size_of alone.rdza)" ] || fail 'it is no smaller'
    synth other 2 1 1
    ridgez add a.rdza later.pgm other
    equal "$(users a.rdza)" 49
    expect 0 ridgez diff a.rdza
}

# The first copy lies before the entries, and the spare just before the index.
either_copy_is_enough() {
    need jq
    entries=$(ridgez list --json ../whole.rdza | jq '[.entries[].bytes] | add')
    spare=$((entries + ($(size_of ../whole.rdza) - entries) * 2 / 3))
    for at in 100 $spare; do
        cp ../whole.rdza a.rdza
        wipe a.rdza "$at"
        expect 0 ridgez diff a.rdza ..
        expect 1 ridgez test a.rdza
        said 'pattern is damaged'
        ridgez add -q --repair a.rdza
        same a.rdza ../whole.rdza
    done
    wipe a.rdza 100
    head -c $(($(size_of a.rdza) - 40)) a.rdza >without_index.rdza
    expect 0 ridgez diff without_index.rdza ..
    wipe a.rdza $spare
    expect 1 ridgez test a.rdza
    equal "$(grep -c ': lost: ' "$ERR")" 48
}

the_pattern_goes_along_while_it_is_needed() {
    ridgez copy ../whole.rdza a.rdza 'in/10[23]*'
    equal "$(users a.rdza)" 2
    ridgez unpack -c a.rdza in/102_1.pgm | same - ../in/102_1.pgm
    ridgez copy ../whole.rdza a.rdza
    expect 0 ridgez test a.rdza
    [ "$(size_of a.rdza)" -lt $(($(size_of ../whole.rdza) + 300)) ] || fail 'it is there again'
    ridgez remove a.rdza in
    [ "$(size_of a.rdza)" -lt 100 ] || fail 'it is still there'
}

a_few_fingers_give_no_pattern() {
    ridgez-lab synth -q --grey --size 128x128 --noise 0 --format pgm --out-dir in --fingers 4 \
        --impressions 10
    ridgez pack --level fast a.rdza in
    equal "$(users a.rdza)" 0
}

run_tests the_pattern_pays_and_serves_later_adds either_copy_is_enough \
    the_pattern_goes_along_while_it_is_needed a_few_fingers_give_no_pattern
