#!/bin/sh
# Repair saves all that can be saved: by loose files, by other archives, and by mirrors.
# These archives have no parity, which would mend most of the damage first.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"

# Four crops of one print make a tree of references, and copy.png is a copy of one of them.
(
    cd "$scratch" && mkdir in && cp "$SOURCE_DIR"/tests/golden/images/moved[1-4].pbm in &&
        ridgez pack --parity 0 --level fast tree.rdza in &&
        ridgez list -v tree.rdza | awk '!/ given / { print $NF }' >root &&
        ridgez convert -o in/copy.png "$(cat root)" && ridgez add --level fast tree.rdza in
) || exit 99
root=$(cat "$scratch/root")

# wipe ARCHIVE NAME: zeroes some bytes of that entry, just after its name.
wipe() {
    at=$(grep -abo -F "$2" "$1" | head -n 1 | cut -d: -f1)
    dd if=/dev/zero of="$1" bs=1 seek=$((at + 20)) count=16 conv=notrunc 2>/dev/null
}

# Leaves a.rdza, in which the root is damaged and all else depends on it.
lose_the_root() {
    cp ../tree.rdza a.rdza
    wipe a.rdza "$root"
    expect 1 ridgez test a.rdza
    equal "$(grep -c ': lost: ' "$ERR")" 5
}

# is_whole ARCHIVE: the last command named no loss, and the archive has every file.
is_whole() {
    if grep -q lost "$ERR"; then fail "a loss is named: $(cat "$ERR")"; fi
    expect 0 ridgez test "$1"
    rm -rf out
    ridgez unpack --out-dir out "$1"
    diff -r "${2:-../in}" out/in
}

a_loose_file_restores_what_depends_on_it() {
    mkdir in
    cp "../$root" in
    for repair in --repair ''; do
        lose_the_root
        expect 0 ridgez add $repair a.rdza "$root"
        is_whole a.rdza
    done
}

the_pixels_will_do_under_any_name() {
    lose_the_root
    ridgez convert -o other.bmp "../$root"
    expect 0 ridgez add --repair a.rdza other.bmp
    equal "$(grep ': lost: ' "$ERR")" "ridgez: a.rdza: $root: lost: the entry is damaged"
    ridgez unpack --out-dir out a.rdza
    cp "../$root" out/in
    diff -r ../in out/in
}

another_archive_restores_it_in_either_direction() {
    (cd .. && ridgez pack "$OLDPWD/root.rdza" "$root")
    lose_the_root
    cp a.rdza damaged.rdza
    expect 0 ridgez copy --repair root.rdza a.rdza
    is_whole a.rdza
    expect 0 ridgez copy --repair damaged.rdza root.rdza
    is_whole root.rdza
}

what_can_be_restored_is_not_replaced_unasked() {
    lose_the_root
    cp a.rdza before
    mkdir in
    cp "../$root" in
    echo other >in/copy.png
    expect 1 ridgez add --repair a.rdza in
    said 'in/copy.png: not stored: the archive has another file of this name'
    same a.rdza before
    expect 0 ridgez add -f --repair a.rdza in
    ridgez unpack -c a.rdza in/copy.png | same - in/copy.png
}

nor_does_a_folder_take_its_name_unasked() {
    lose_the_root
    cp a.rdza before
    mkdir -p in/copy.png
    cp "../$root" in
    echo other >in/copy.png/file
    expect 1 ridgez add --repair a.rdza in
    said 'can be restored would be replaced'
    same a.rdza before
    expect 0 ridgez add -f --repair a.rdza in
    expect 0 ridgez unpack --out-dir out a.rdza
    same out/in/copy.png/file in/copy.png/file
}

what_is_removed_is_not_restored() {
    lose_the_root
    cp "../$root" again.pbm
    ridgez add -q a.rdza again.pbm
    ridgez remove --repair a.rdza "$root" in/copy.png 2>/dev/null
    equal "$(ridgez list a.rdza | wc -l)" 4
    expect 1 ridgez list a.rdza in/copy.png
}

# spoil FILE FIRST COUNT SIZE SOURCE: overwrites so many blocks of that size, and keeps the length.
spoil() {
    length=$(size_of "$1")
    dd if="$5" of="$1" bs="$4" seek="$2" count="$3" conv=notrunc 2>/dev/null
    truncate -s "$length" "$1"
}

# Leaves in/ and whole.rdza, with records that span several blocks.
make_large() {
    cp -R ../in .
    seq 9000 | gzip -n >noise
    tail -c 9000 noise >in/z.bin
    for seed in 1 2; do grey_ridges $seed >in/grey$seed.pgm; done
    ridgez pack --parity 0 --level fast whole.rdza in
}

mirrors_with_different_bad_blocks_give_everything() {
    make_large
    last=$((($(size_of whole.rdza) - 1) / 4096))
    for filler in /dev/zero noise; do
        for first in $(seq 0 $last); do
            for second in $(seq 0 $last); do
                [ "$first" != "$second" ] || continue
                cp whole.rdza a.rdza
                cp whole.rdza b.rdza
                spoil a.rdza "$first" 1 4096 $filler
                spoil b.rdza "$second" 1 4096 $filler
                expect 0 ridgez copy -q --repair b.rdza a.rdza
                equal "$(cat "$ERR")" ''
                same a.rdza whole.rdza
            done
        done
    done
}

mirrors_may_differ_in_sectors_length_and_age() {
    make_large
    blocks=$(($(size_of whole.rdza) / 4096))
    sector=$((8 * blocks - 12))
    cp whole.rdza a.rdza
    cp whole.rdza b.rdza
    spoil a.rdza $sector 1 512 noise
    spoil b.rdza $((sector + 1)) 1 512 noise
    cp a.rdza older.rdza
    head -c $((sector * 512 + 512)) whole.rdza >cut.rdza
    expect 0 ridgez copy --repair b.rdza a.rdza
    is_whole a.rdza in
    expect 0 ridgez copy --repair older.rdza cut.rdza
    is_whole cut.rdza in
    echo later >in/later
    ridgez add b.rdza in/later
    expect 0 ridgez copy --repair b.rdza older.rdza
    is_whole older.rdza in
}

a_mirror_may_have_lost_both_its_ends() {
    make_large
    for order in 'ends.rdza middle.rdza' 'middle.rdza ends.rdza'; do
        cp whole.rdza ends.rdza
        cp whole.rdza middle.rdza
        spoil ends.rdza 0 1 4096 noise
        spoil ends.rdza $((($(size_of whole.rdza) - 1) / 4096)) 1 4096 noise
        spoil middle.rdza 1 1 4096 noise
        expect 1 ridgez add --repair ends.rdza
        said 'is damaged at both its start and its end'
        # shellcheck disable=SC2086 # a list of words
        expect 0 ridgez copy --repair $order
        equal "$(cat "$ERR")" ''
        same "${order#* }" whole.rdza
    done
}

# Neither has a commit that the other has too, and one entry is damaged in both.
mirrors_are_known_by_their_entries_too() {
    make_large
    size=$(size_of whole.rdza)
    sector=$((size / 512 - 8))
    for order in 'older.rdza newer.rdza' 'newer.rdza older.rdza'; do
        cp whole.rdza older.rdza
        cp whole.rdza newer.rdza
        echo later >later
        ridgez add newer.rdza later
        spoil newer.rdza $((size - 28)) 28 1 /dev/zero
        spoil newer.rdza $sector 1 512 noise
        spoil older.rdza $((sector + 2)) 1 512 noise
        # shellcheck disable=SC2086 # a list of words
        expect 0 ridgez copy --repair $order
        is_whole "${order#* }" in
    done
}

archives_that_grew_apart_are_no_mirrors() {
    make_large
    size=$(size_of whole.rdza)
    cp whole.rdza a.rdza
    echo ours >ours
    ridgez add a.rdza ours
    truncate -s "$size" a.rdza
    ridgez add whole.rdza noise
    expect 0 ridgez copy --repair whole.rdza a.rdza in
    said 'lost: 1 entry and its name'
    expect 1 ridgez list a.rdza noise
}

a_mirror_brings_back_no_replaced_entry() {
    whole=$SOURCE_DIR/tests/golden/v1/index.rdza
    head -c "$(grep -abo many/7/dot.pbm "$whole" | tail -n 1 | cut -d: -f1)" "$whole" >cut.rdza
    ridgez unpack -c "$whole" many/7/dot.pbm >latest
    for force in '' -f; do
        cat "$whole" >a.rdza
        expect 0 ridgez copy $force --repair cut.rdza a.rdza
        ridgez unpack -c a.rdza many/7/dot.pbm | same - latest
    done
}

# Its positions are no longer the mirror's.
an_archive_with_inserted_bytes_is_still_repaired() {
    make_large
    middle=$(($(size_of whole.rdza) / 2))
    { head -c $middle whole.rdza && echo inserted && tail -c +$((middle + 1)) whole.rdza; } >a.rdza
    expect 0 ridgez copy --repair whole.rdza a.rdza
    : >"$ERR"
    is_whole a.rdza in
}

what_both_mirrors_have_lost_is_named_once() {
    make_large
    wipe whole.rdza in/z.bin
    cp whole.rdza a.rdza
    expect 0 ridgez copy --repair whole.rdza a.rdza
    equal "$(cat "$ERR")" 'ridgez: a.rdza: in/z.bin: lost: the entry is damaged'
}

run_tests a_loose_file_restores_what_depends_on_it the_pixels_will_do_under_any_name \
    another_archive_restores_it_in_either_direction what_can_be_restored_is_not_replaced_unasked \
    what_is_removed_is_not_restored mirrors_with_different_bad_blocks_give_everything \
    mirrors_may_differ_in_sectors_length_and_age an_archive_with_inserted_bytes_is_still_repaired \
    mirrors_are_known_by_their_entries_too archives_that_grew_apart_are_no_mirrors \
    a_mirror_brings_back_no_replaced_entry nor_does_a_folder_take_its_name_unasked \
    a_mirror_may_have_lost_both_its_ends what_both_mirrors_have_lost_is_named_once
