#!/bin/sh
# Archives mend themselves by their parity, through the commands.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"

GOLDEN=$SOURCE_DIR/tests/golden

# Prints that depend on one another, and a table that takes the archive past 200 kB.
(
    cd "$scratch" && mkdir in && cp "$GOLDEN"/images/moved[1-4].pbm in && seq 150000 >in/table &&
        ridgez pack --level fast whole.rdza in
) || exit 99

# lose_block ARCHIVE NUMBER
lose_block() {
    dd if=/dev/zero of="$1" bs=4096 seek="$2" count=1 conv=notrunc 2>/dev/null
}

a_lost_block_is_mended_until_it_is_repaired() {
    need jq
    for block in 0 30; do
        cp ../whole.rdza a.rdza
        lose_block a.rdza $block
        rm -rf out
        expect 0 ridgez unpack --out-dir out a.rdza
        said 'warning: .*in spite of damage'
        diff -r ../in out/in
        for quick in '' --quick; do
            # shellcheck disable=SC2086 # it may be no word
            expect 1 ridgez test $quick --json a.rdza
            said 'damage has used up (49|50)% of the parity.*--repair'
            json '.files[0] | .lost == 0 and .corrected > 0 and .mended_bytes > 3900'
        done
        (cd .. && expect 0 ridgez add "$OLDPWD/a.rdza" in)
        said 'warning: .*(in spite of damage|damaged)'
        cp ../whole.rdza a.rdza
        lose_block a.rdza $block
        expect 1 ridgez test - <a.rdza
        said 'of the parity'
        expect 0 ridgez add --repair a.rdza
        same a.rdza ../whole.rdza
    done
}

damage_to_the_parity_alone_needs_repair() {
    cp ../whole.rdza a.rdza
    lose_block a.rdza $(($(size_of a.rdza) / 4096 - 2 + ($(size_of a.rdza) % 4096 > 28)))
    expect 1 ridgez test --quick a.rdza
    said 'parity'
    expect 0 ridgez add --repair a.rdza
    same a.rdza ../whole.rdza
}

a_tape_may_pad_it() {
    dd if=../whole.rdza of=a.rdza bs=10240 conv=sync 2>/dev/null
    expect 0 ridgez test a.rdza
    equal "$(cat "$ERR")" ''
}

too_much_damage_is_not_left_to_a_plain_repair() {
    cp ../whole.rdza a.rdza
    for block in 20 21 22; do lose_block a.rdza $block; done
    expect 1 ridgez test --quick a.rdza
    said 'more than the parity can mend.*copy --repair'
}

# A stream would hold the inner archive's records as they are, and a scan would list them.
an_archive_that_is_attached_to_an_image_stays_hidden() {
    for image in "$GOLDEN"/images/moved1.pbm "$(find "$GOLDEN" -name '*.wsq' | sort | head -n 1)"; do
        cat "$image" ../whole.rdza >both
        cp "$GOLDEN"/images/moved2.pbm other.pbm
        ridgez pack -f --parity 0 a.rdza both other.pbm
        dd if=/dev/zero of=a.rdza bs=100 count=1 conv=notrunc 2>/dev/null
        truncate -s -40 a.rdza
        expect 1 ridgez list a.rdza
        grep -q other.pbm "$OUT"
        equal "$(grep -c in/ "$OUT")" 0
    done
}

the_share_can_be_changed() {
    need jq
    cp ../whole.rdza a.rdza
    expect 0 ridgez add --parity 20% a.rdza
    expect 0 ridgez test --quick --json a.rdza
    json ".files[0].parity_bytes / $(size_of a.rdza) | . > 0.16 and . < 0.175"
    expect 0 ridgez copy a.rdza copy.rdza
    same a.rdza copy.rdza
    expect 0 ridgez add --parity 0 a.rdza
    expect 0 ridgez test --quick --json a.rdza
    json '.files[0].parity_bytes == 0'
    expect 0 ridgez add --parity 2 a.rdza
    same a.rdza ../whole.rdza
    for wrong in 101 -1 2.5 % many; do expect 2 ridgez add --parity $wrong a.rdza; done
}

a_released_archive_gains_parity_when_it_is_rewritten() {
    need jq
    cp "$GOLDEN/v2/collection.rdza" a.rdza
    chmod 644 a.rdza
    expect 0 ridgez test --quick a.rdza
    equal "$(cat "$ERR")" ''
    echo notes >notes
    ridgez add a.rdza notes
    expect 0 ridgez test --quick a.rdza
    said 'have no parity'
    expect 0 ridgez add --repair a.rdza
    expect 0 ridgez test --json a.rdza
    json '.files[0] | .parity_bytes > 0 and .unprotected_bytes == 0'
}

the_golden_archive_mends_itself() {
    cp "$GOLDEN/v3/parity.rdza" a.rdza
    chmod 644 a.rdza
    ridgez unpack --out-dir right a.rdza
    dd if=/dev/zero of=a.rdza bs=1000 seek=2 count=3 conv=notrunc 2>/dev/null
    expect 0 ridgez unpack --out-dir out a.rdza
    said 'in spite of damage'
    diff -r right out
}

run_tests a_lost_block_is_mended_until_it_is_repaired damage_to_the_parity_alone_needs_repair \
    a_tape_may_pad_it the_share_can_be_changed a_released_archive_gains_parity_when_it_is_rewritten \
    the_golden_archive_mends_itself too_much_damage_is_not_left_to_a_plain_repair \
    an_archive_that_is_attached_to_an_image_stays_hidden
