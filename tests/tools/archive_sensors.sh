#!/bin/sh
# ridgez 0.2.0 learned the pattern of a sensor. Its archives still open, and no pattern survives.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"

# Written by 0.2.0 from synthetic prints, all with the pattern: 101_2 and 101_3 are coded by 101_1,
# copy.pgm is a copy of that, and 102_1 stands alone.
released=$SOURCE_DIR/tests/tools/released/patterns.rdza
ridgez unpack --out-dir "$scratch" "$released" || exit 99

# users ARCHIVE: how many entries are coded with a pattern.
users() {
    ridgez list --json "$1" | grep -c '"sensor": true' || true
}

hex() {
    od -An -v -tx1 | tr -d ' \n'
}

# The first copy of the pattern lies before the entries.
holds_pattern() {
    hex <"$1" | grep -q "$(tail -c +300 "$released" | head -c 16 | hex)"
}

# is_clean ARCHIVE: it has no pattern, and each entry is its file.
is_clean() {
    equal "$(users "$1")" 0
    if holds_pattern "$1"; then fail "$1 holds the pattern"; fi
    expect 0 ridgez test "$1"
    ridgez unpack -f --out-dir out "$1"
    for file in $(ridgez list "$1" in); do same "out/$file" "../$file"; done
}

take_released() {
    cp "$released" a.rdza
    chmod u+w a.rdza
}

# wipe FILE OFFSET
wipe() {
    dd if=/dev/zero of="$1" bs=1 seek="$2" count=64 conv=notrunc 2>/dev/null
}

no_pattern_is_learned() {
    ridgez-lab synth -q --grey --noise 0 --size 80x80 --format pgm --out-dir in --seed 1 \
        --fingers 49 --impressions 1
    ridgez pack --level fast a.rdza in
    equal "$(users a.rdza)" 0
}

no_pattern_survives_a_rewrite() {
    equal "$(users "$released")" 5
    holds_pattern "$released"
    for change in 'remove -q a.rdza in/102_1.pgm' 'remove -q a.rdza in/101_1.pgm' \
        'add --repair a.rdza'; do
        take_released
        # shellcheck disable=SC2086 # a list of words
        ridgez $change
        is_clean a.rdza
    done
    equal "$(ridgez list a.rdza | wc -l)" 5
    expect 0 ridgez list -v a.rdza
    printed ' = in/'
}

no_pattern_is_copied() {
    ridgez copy "$released" all.rdza
    is_clean all.rdza
    equal "$(ridgez list all.rdza)" "$(ridgez list "$released")"
    ridgez copy "$released" one.rdza in/copy.pgm
    is_clean one.rdza
}

an_add_keeps_the_old_entries_and_uses_no_pattern() {
    take_released
    cp ../in/102_1.pgm later.pgm
    flip_bit later.pgm 3000
    ridgez add a.rdza later.pgm
    equal "$(users a.rdza)" 5
    expect 0 ridgez test a.rdza
    ridgez remove -q a.rdza in/102_1.pgm
    is_clean a.rdza
    same out/later.pgm later.pgm
}

# The spare lies just before the index.
either_copy_of_a_pattern_is_enough() {
    spare=$(($(size_of "$released") - 600))
    for at in 100 $spare; do
        take_released
        wipe a.rdza "$at"
        expect 0 ridgez diff a.rdza ..
        expect 1 ridgez test a.rdza
        said 'pattern is damaged'
        ridgez add -q --repair a.rdza
        is_clean a.rdza
    done
    take_released
    wipe a.rdza 100
    head -c $(($(size_of a.rdza) - 40)) a.rdza >without_index.rdza
    expect 0 ridgez diff without_index.rdza ..
    wipe a.rdza $spare
    expect 1 ridgez test a.rdza
    equal "$(grep -c ': lost: ' "$ERR")" 5
    # Here the pattern lies one byte further on, so the two are no mirrors.
    { head -c 28 "$released" && echo && tail -c +29 "$released"; } >other.rdza
    expect 0 ridgez copy --repair other.rdza a.rdza in/102_1.pgm
    equal "$(ridgez list a.rdza | wc -l)" 5
    is_clean a.rdza
}

run_tests no_pattern_is_learned no_pattern_survives_a_rewrite no_pattern_is_copied \
    an_add_keeps_the_old_entries_and_uses_no_pattern either_copy_of_a_pattern_is_enough
