#!/bin/sh
# Changing an archive: erasing, repairing and copying, also of one in format version 1.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"

GOLDEN=$SOURCE_DIR/tests/golden

# make_prints FOLDER COUNT SEED
make_prints() {
    mkdir -p "$1"
    for i in $(seq "$2"); do ridges 45 45 "$3.$i" >"$1/$i.pbm"; done
}

# holds ARCHIVE NAME...: it tests as sound without a word, and has exactly these files.
holds() {
    expect 0 ridgez test "$1"
    equal "$(cat "$ERR")" ''
    expect 0 ridgez list "$1"
    shift
    equal "$(cat "$OUT")" "$(printf '%s\n' "$@")"
}

# offset_of ARCHIVE NAME: where the data of the entry begins.
offset_of() {
    echo $(($(grep -abo "$2" "$1" | head -n 1 | cut -d: -f1) + ${#2} + 1))
}

# data_of ARCHIVE NAME: 16 bytes of the entry's data, in hexadecimal.
data_of() {
    od -An -v -tx1 -j $(($(offset_of "$1" "$2") + 16)) -N 16 "$1" | tr -d '\n'
}

contains() {
    od -An -v -tx1 "$1" | tr -d '\n' | grep -q "$2"
}

no_writer_hides_a_loss() {
    make_prints in 8 1
    make_prints new 1 2
    ridgez pack whole.rdza in
    head -c "$(offset_of whole.rdza in/5.pbm)" whole.rdza >a.rdza
    cp a.rdza before
    for command in 'add -q a.rdza new' 'add -f a.rdza new' 'remove a.rdza in/1.pbm' \
        'copy whole.rdza a.rdza' 'copy a.rdza b.rdza'; do
        # shellcheck disable=SC2086
        expect 1 ridgez $command
        said 'missing'
        said '--repair'
        same a.rdza before
    done
    absent b.rdza
    expect 0 ridgez copy --repair a.rdza b.rdza
    said 'lost: 4 entries'
    expect 0 ridgez add -q --repair a.rdza new
    said 'lost: 4 entries'
    holds a.rdza in/1.pbm in/2.pbm in/3.pbm in/4.pbm new/1.pbm
}

a_rewrite_does_not_drop_a_lost_entry_unasked() {
    make_prints in 3 1
    ridgez pack --parity 0 a.rdza in
    at=$(offset_of a.rdza in/2.pbm)
    flip_bit a.rdza $((at + 20))
    flip_bit a.rdza $((at + 25))
    cp a.rdza before
    expect 1 ridgez remove a.rdza in/1.pbm
    said 'in/2.pbm: lost'
    same a.rdza before
    expect 0 ridgez add -q --repair a.rdza
    said 'in/2.pbm: lost'
    holds a.rdza in/1.pbm in/3.pbm
    ridgez remove before in/2.pbm
    holds before in/1.pbm in/3.pbm
}

a_wrong_byte_is_corrected_and_then_repaired() {
    make_prints in 2 1
    seq 100000 >in/table.txt
    ridgez pack --parity 0 whole.rdza in
    cp "$GOLDEN/v1/parts.rdza" released.rdza
    for case in whole.rdza:$(($(offset_of whole.rdza in/1.pbm) + 30)) whole.rdza:20000 \
        released.rdza:100; do
        archive=${case%:*}
        rm -rf right out
        ridgez unpack --out-dir right "$archive"
        cp "$archive" a.rdza
        flip_bit a.rdza "${case#*:}"
        expect 0 ridgez unpack --out-dir out a.rdza
        said 'warning: .*in spite of damage'
        diff -r right out
        expect 1 ridgez test a.rdza
        said '--repair'
        expect 0 ridgez add --repair a.rdza
        expect 0 ridgez test a.rdza
        expect 0 ridgez diff a.rdza right
        [ "$archive" = released.rdza ] || same a.rdza whole.rdza
    done
}

what_is_replaced_leaves_the_file() {
    make_prints in 2 1
    ridgez pack a.rdza in
    old=$(data_of a.rdza in/1.pbm)
    kept=$(data_of a.rdza in/2.pbm)
    ridges 45 45 7 >in/1.pbm
    chmod 640 a.rdza
    ln -s a.rdza link.rdza
    expect 0 ridgez add -f link.rdza in
    if contains a.rdza "$old"; then fail 'the old print is still there'; fi
    contains a.rdza "$kept"
    expect 0 ridgez diff a.rdza
    equal "$(stat -c %a a.rdza) $(readlink link.rdza)" '640 a.rdza'
}

remove_erases_files_folders_and_patterns() {
    make_prints in/smith 2 1
    make_prints in/jones 2 2
    cp in/smith/1.pbm in/jones/same.pbm
    cp in/smith/1.pbm in/jones/twin.pbm
    echo notes >in/jones/a.txt
    ridgez pack a.rdza in/smith in/jones
    old=$(data_of a.rdza in/smith/2.pbm)
    cp a.rdza before
    expect 1 ridgez remove a.rdza in/smith in/nobody
    said 'in/nobody: not found'
    for name in / .. in/smith/.. in/smith/../in; do expect 1 ridgez remove a.rdza $name; done
    same a.rdza before
    ridgez remove before in/smith/1.pbm in/smith/2.pbm 2>&1 | grep -q 'in/smith/: the folder stays'
    expect 0 ridgez remove a.rdza in/smith '*.txt'
    holds a.rdza in/jones/1.pbm in/jones/2.pbm in/jones/same.pbm in/jones/twin.pbm
    if contains a.rdza "$old" || grep -q smith a.rdza; then fail 'something is left'; fi
    expect 1 ridgez diff a.rdza
    equal "$(cat "$OUT")" 'new: in/jones/a.txt'
    ridgez list -v a.rdza | grep -q 'twin.pbm = in/jones/same.pbm'
    expect 0 ridgez remove a.rdza in
    holds a.rdza
}

# strace kills the command just before each of its writes, syncs and renames in turn.
a_kill_at_any_step_of_remove_leaves_an_archive_whole() {
    need_strace
    make_prints in 2 1
    ridgez pack before in
    cp before after
    ridgez remove after in/1.pbm
    for call in pwrite64 fsync renameat; do
        step=1
        while cp before a.rdza && ! strace -o /dev/null -e inject=$call:signal=KILL:when=$step \
            ridgez remove -j1 a.rdza in/1.pbm; do
            cmp -s a.rdza before || same a.rdza after
            # The next writer takes away what the killed one has left.
            ridgez add a.rdza in/2.pbm
            only_files a.rdza after before in/1.pbm in/2.pbm
            step=$((step + 1))
        done
        [ $step -gt 1 ] || fail "no $call"
    done
    cp before a.rdza
    if strace -o /dev/null -e inject=pwrite64:signal=TERM ridgez remove a.rdza in/1.pbm; then
        fail 'it survived the signal'
    fi
    same a.rdza before
    only_files a.rdza after before in/1.pbm in/2.pbm
}

a_full_disk_stops_remove_and_spares_the_archive() {
    make_prints in 9 1
    ridgez pack a.rdza in
    cp a.rdza before
    expect 1 with_file_limit 1 ridgez remove a.rdza in/1.pbm
    said 'cannot write'
    same a.rdza before
    equal "$(ls -A)" "$(printf 'a.rdza\nbefore\nin')"
}

writers_that_replace_the_file_take_turns() {
    for i in 1 2 3 4 5 6; do make_prints "in$i" 1 "$i"; done
    ridgez pack a.rdza in1 in2 in3
    for i in 1 2 3; do
        ridgez remove -q a.rdza "in$i" &
        ridgez add -q a.rdza "in$((i + 3))" &
    done
    wait
    holds a.rdza in4/1.pbm in5/1.pbm in6/1.pbm
}

copy_makes_subsets_and_merges() {
    make_prints one 2 1
    make_prints two 1 2
    cp one/1.pbm one/twin.pbm
    ridgez pack one.rdza one
    ridgez pack two.rdza two
    expect 0 ridgez copy one.rdza subset.rdza '*/t*'
    holds subset.rdza one/twin.pbm
    if grep -q '[12].pbm' subset.rdza; then fail 'a name that was left out is there'; fi
    ridgez unpack -c subset.rdza | same - one/1.pbm
    expect 0 ridgez copy one.rdza all.rdza
    same all.rdza one.rdza
    expect 0 ridgez copy two.rdza all.rdza
    cp all.rdza before
    expect 0 ridgez copy two.rdza all.rdza
    same all.rdza before
    expect 0 ridgez diff all.rdza
    ridges 45 45 9 >two/1.pbm
    ridgez pack -f two.rdza two
    expect 1 ridgez copy two.rdza all.rdza
    said 'two/1.pbm: not stored.*-f'
    expect 0 ridgez copy -f two.rdza all.rdza
    expect 0 ridgez diff all.rdza
    expect 1 ridgez copy all.rdza all.rdza
    expect 1 ridgez copy all.rdza two/1.pbm
    expect 0 ridgez diff all.rdza
}

a_released_archive_takes_every_command() {
    need jq
    cp "$GOLDEN/v1/parts.rdza" a.rdza
    chmod 644 a.rdza
    ridgez unpack --out-dir in a.rdza
    cd in
    expect 0 ridgez diff ../a.rdza
    expect 0 ridgez add ../a.rdza .
    said '7 skipped entries hold only the images'
    same ../a.rdza "$GOLDEN/v1/parts.rdza"
    echo notes >copy/notes.txt
    expect 1 ridgez diff ../a.rdza
    equal "$(cat "$OUT")" 'new: copy/notes.txt'
    expect 0 ridgez add ../a.rdza .
    # Both commits now tell an older reader that the archive is newer.
    for at in 7 $(($(size_of ../a.rdza) - 21)); do
        equal "$(od -An -tu1 -j $at -N 1 ../a.rdza | tr -d ' ')" 3
    done
    ridgez remove ../a.rdza moved1.pbm
    rm moved1.pbm
    ridgez copy ../a.rdza ../b.rdza
    expect 0 ridgez diff ../b.rdza
    expect 0 ridgez add -f ../b.rdza .
    expect 0 ridgez list --json ../b.rdza
    json '.entries | length == 7 and all(.content != "image")'
}

repair_erases_what_version_1_kept_of_a_replaced_entry() {
    cp "$GOLDEN/v1/index.rdza" a.rdza
    chmod 644 a.rdza
    equal "$(grep -ao many/7/dot.pbm a.rdza | wc -l)" 2
    ridgez add --repair a.rdza
    equal "$(grep -ao many/7/dot.pbm a.rdza | wc -l)" 1
    expect 0 ridgez test a.rdza
}

run_tests no_writer_hides_a_loss a_rewrite_does_not_drop_a_lost_entry_unasked \
    a_wrong_byte_is_corrected_and_then_repaired what_is_replaced_leaves_the_file \
    remove_erases_files_folders_and_patterns a_kill_at_any_step_of_remove_leaves_an_archive_whole \
    a_full_disk_stops_remove_and_spares_the_archive writers_that_replace_the_file_take_turns \
    copy_makes_subsets_and_merges a_released_archive_takes_every_command \
    repair_erases_what_version_1_kept_of_a_replaced_entry
