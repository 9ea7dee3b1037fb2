#!/bin/sh
# Archives under damage, full disks, kills and several writers.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"

# make_prints FOLDER COUNT SEED
make_prints() {
    mkdir "$1"
    for i in $(seq "$2"); do ridges 45 45 "$3.$i" >"$1/$i.pbm"; done
}

# restores ARCHIVE FOLDER...: it has these folders, as they are, and nothing else.
restores() {
    rm -rf out
    ridgez unpack --out-dir out "$1"
    shift
    equal "$(ls out)" "$(printf '%s\n' "$@")"
    for folder; do diff -r "$folder" "out/$folder"; done
}

# damage_entry ARCHIVE NAME: spoils two bytes of the stream that follows the name.
damage_entry() {
    at=$(($(grep -abo "$2" "$1" | head -n 1 | cut -d: -f1) + ${#2} + 20))
    flip_bit "$1" $at
    flip_bit "$1" $((at + 5))
}

damage_loses_an_entry_and_its_dependants_only() {
    make_prints in 3 1
    cp in/2.pbm in/copy.pbm
    ridgez pack --parity 0 a.rdza in
    damage_entry a.rdza in/2.pbm
    expect 1 ridgez test a.rdza
    said 'in/2.pbm: lost: the entry is damaged'
    said 'in/copy.pbm: lost: it depends on a damaged entry'
    equal "$(wc -l <"$ERR")" 2
    expect 1 ridgez unpack --out-dir out a.rdza
    equal "$(cd out/in && echo *)" '1.pbm 3.pbm'
    expect 0 ridgez add a.rdza in
    restores a.rdza in
    expect 0 ridgez test a.rdza
    equal "$(cat "$ERR")" ''
}

a_lost_index_is_rebuilt() {
    make_prints in 3 1
    ridgez pack whole.rdza in
    head -c $(($(size_of whole.rdza) - 60)) whole.rdza >a.rdza
    expect 0 restores a.rdza in
    said 'rebuilt with every entry'
    expect 1 ridgez test a.rdza
    expect 0 ridgez add --repair a.rdza
    expect 0 ridgez test a.rdza
    restores a.rdza in
}

a_truncated_archive_does_not_pass_for_whole() {
    make_prints in 3 1
    ridgez pack whole.rdza in/1.pbm
    size=$(size_of whole.rdza)
    ridgez add whole.rdza in
    head -c $((size + 10)) whole.rdza >a.rdza
    for command in test list 'unpack --out-dir out'; do
        # shellcheck disable=SC2086
        expect 1 ridgez $command a.rdza
        said 'a.rdza: .*entries may be missing'
    done
    same in/1.pbm out/in/1.pbm
}

an_entry_that_was_replaced_does_not_pass_for_the_latest() {
    whole=$SOURCE_DIR/tests/golden/v1/index.rdza
    head -c "$(grep -abo many/7/dot.pbm "$whole" | tail -n 1 | cut -d: -f1)" "$whole" >a.rdza
    expect 1 ridgez unpack -c a.rdza many/7/dot.pbm
    said 'a.rdza: .*older'
}

a_full_disk_leaves_all_as_it_was() {
    make_prints old 9 1
    make_prints new 9 2
    expect 1 with_file_limit 1 ridgez pack a.rdza old
    said 'a.rdza: cannot write'
    equal "$(ls -A)" "$(printf 'new\nold')"
    ridgez pack a.rdza old
    cp a.rdza before
    expect 1 with_file_limit $(($(size_of a.rdza) / 512 + 1)) ridgez add a.rdza new
    said 'a.rdza: cannot write'
    same a.rdza before
    expect 1 with_file_limit 1 ridgez pack -f a.rdza new
    same a.rdza before
}

a_bad_input_spares_the_old_archive() {
    make_prints in 2 1
    ridgez pack a.rdza in
    cp a.rdza before
    ln -sf nowhere in/2.pbm
    expect 1 ridgez pack -f a.rdza in
    said 'a.rdza: not replaced'
    same a.rdza before
    only_files a.rdza before in/1.pbm in/2.pbm
}

# strace kills the add just before each of its writes, and then of its syncs, in turn.
a_kill_at_any_step_of_add_loses_nothing() {
    need_strace
    make_prints new 2 1
    make_prints old 2 2
    ridgez pack before old
    for call in pwrite64 fsync; do
        step=1
        while cp before a.rdza &&
            ! strace -o /dev/null -e inject=$call:signal=KILL:when=$step ridgez add -j1 a.rdza new; do
            expect 0 ridgez test a.rdza
            if ridgez list a.rdza | grep -q new; then
                restores a.rdza new old
            else
                restores a.rdza old
            fi
            ridgez add a.rdza new
            restores a.rdza new old
            step=$((step + 1))
        done
        [ $step -gt 3 ] || fail "only $step steps"
    done
}

# Each sync fails in turn. In the second round, the commit cannot be cut off again either.
# The folder is the last thing that a writer syncs.
a_file_system_need_not_sync_folders() {
    need_strace
    make_prints prints 1 1
    strace -o calls -e trace=fsync ridgez pack -j1 whole.rdza prints
    last=$(grep -c '^fsync' calls)
    for error in EINVAL EACCES; do
        expect 0 strace -o calls -e inject=fsync:error=$error:when="$last" ridgez pack -j1 $error.rdza prints
        grep -q "$error.*INJECTED" calls
        same whole.rdza $error.rdza
    done
}

a_failed_sync_says_whether_the_change_is_in() {
    need_strace
    need jq
    make_prints old 1 1
    make_prints new 1 2
    ridgez pack before old
    for command in 'add a.rdza new' 'pack -f a.rdza old new'; do
        for also in trace=all inject=ftruncate:error=EIO; do
            step=1 outcomes=
            # shellcheck disable=SC2086 # a list of words
            while cp before a.rdza && ! strace -o /dev/null -e inject=fsync:error=EIO:when=$step \
                -e $also ridgez $command -j1 --json >"$OUT" 2>"$ERR"; do
                if ridgez list a.rdza | grep -q new; then
                    said 'the change is in the archive, .*Input/output error'
                    json '.committed and (.ok | not)'
                    outcomes="$outcomes in"
                else
                    said 'cannot write: Input/output error; nothing was changed'
                    json '.committed | not'
                    outcomes="$outcomes out"
                fi
                step=$((step + 1))
            done
            case $outcomes in ' out'*' in') ;; *) fail "only$outcomes" ;; esac
        done
    done
}

# The kill comes just as a scratch file or a finished draft is to lose its temporary name.
the_next_run_removes_what_a_kill_has_left() {
    need_strace
    make_prints in 2 1
    ridgez pack a.rdza in
    for command in 'pack -f b.rdza in' 'remove a.rdza in/2.pbm' 'compress -f in/1.pbm' \
        'unpack -f --out-dir out a.rdza'; do
        # shellcheck disable=SC2086 # a list of words
        expect 137 strace -f -o /dev/null -e 'inject=?unlink,unlinkat,?renameat,?renameat2:signal=KILL' \
            ridgez $command
        [ -n "$(find . -name '.ridgez-*')" ] || fail "$command left nothing"
        # shellcheck disable=SC2086 # a list of words
        ridgez $command
        equal "$(find . -name '.ridgez-*')" ''
    done
}

messages_never_land_in_the_archive() {
    make_prints in 2 1
    ridgez pack a.rdza in/1.pbm
    ridgez add -v a.rdza in missing >&- 2>&- || true
    ridgez add -v a.rdza in missing 2>&- || true
    expect 0 ridgez test a.rdza
    restores a.rdza in
}

writers_take_turns() {
    for i in 1 2 3 4 5; do make_prints "in$i" 2 "$i"; done
    ridgez pack a.rdza in1
    for i in 2 3 4 5; do ridgez add -q a.rdza "in$i" & done
    wait
    expect 0 ridgez test a.rdza
    restores a.rdza in1 in2 in3 in4 in5
}

a_waiting_writer_finds_the_archive_replaced() {
    need flock
    for i in 1 2 3; do make_prints "in$i" 1 "$i"; done
    ridgez pack a.rdza in1
    ridgez pack b.rdza in2
    mkfifo messages
    exec 9<a.rdza
    flock 9
    ridgez add a.rdza in3 2>messages 9<&- &
    exec 8<messages
    head -n 1 <&8 | grep -q 'waiting for another writer'
    mv b.rdza a.rdza
    exec 9<&-
    wait $!
    restores a.rdza in2 in3
}

run_tests damage_loses_an_entry_and_its_dependants_only a_lost_index_is_rebuilt \
    a_bad_input_spares_the_old_archive \
    a_truncated_archive_does_not_pass_for_whole \
    an_entry_that_was_replaced_does_not_pass_for_the_latest a_full_disk_leaves_all_as_it_was \
    a_kill_at_any_step_of_add_loses_nothing messages_never_land_in_the_archive writers_take_turns \
    a_waiting_writer_finds_the_archive_replaced a_failed_sync_says_whether_the_change_is_in \
    the_next_run_removes_what_a_kill_has_left a_file_system_need_not_sync_folders
