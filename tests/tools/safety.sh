#!/bin/sh
# No file is lost, overwritten or left half written, whatever goes wrong.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"

overwriting_needs_force() {
    ridges 30 30 >a.pbm
    echo old >a.pbm.rdz
    expect 1 ridgez compress a.pbm
    said "a.pbm.rdz: already exists; use -f"
    equal "$(cat a.pbm.rdz)" old
    expect 0 ridgez compress -f a.pbm
    expect 0 ridgez test a.pbm.rdz
    expect 1 ridgez decompress a.pbm.rdz
    said "a.pbm: already exists"
}

an_input_is_never_the_output() {
    ridges 30 30 >a.pbm
    ridges 30 30 1 >y.pbm
    cat a.pbm y.pbm >before
    ln a.pbm hard
    ln -s a.pbm soft
    ln -s . here
    for output in a.pbm ./a.pbm hard soft here/a.pbm y.pbm; do
        expect 1 ridgez compress -f --given y.pbm -o $output a.pbm
        said "is an input"
    done
    expect 1 ridgez compress -f -o a.pbm soft
    expect 1 sh -c 'ridgez compress -f -o a.pbm - <a.pbm'
    expect 1 sh -c 'ridgez compress -c a.pbm >>a.pbm'
    cat a.pbm y.pbm | same - before
    # The output of the first is the second, which has not been read yet.
    cp y.pbm a.pbm.rdz
    expect 1 ridgez compress -f -j1 a.pbm a.pbm.rdz
    same a.pbm.rdz y.pbm
}

one_name_for_two_inputs_is_an_error() {
    mkdir one two
    ridges 30 30 1 >one/a.pbm
    ridges 30 30 2 >two/a.pbm
    expect 1 ridgez compress -f -j2 --out-dir out one/a.pbm two/a.pbm
    said "not written"
    expect 1 ridgez compress -f -j1 --out-dir out one/a.pbm two/a.pbm
    said "^ridgez: two/a.pbm: .*out/a.pbm.rdz"
    ridgez decompress -c out/a.pbm.rdz | same - one/a.pbm
}

a_link_at_the_output_is_replaced_not_followed() {
    ridges 30 30 >a.pbm
    ln -s other a.pbm.rdz
    expect 1 ridgez compress a.pbm
    absent other
    echo old >other
    expect 0 ridgez compress -f a.pbm
    equal "$(cat other)" old
    expect 0 ridgez test a.pbm.rdz
}

devices_and_fifos_are_written_into() {
    need timeout
    ridges 30 30 >a.pbm
    ln -s /dev/null null
    expect 0 ridgez compress -f -o null a.pbm
    [ -L null ] || fail "the link was replaced"
    mkfifo pipe
    timeout 60 ridgez compress -o pipe a.pbm &
    timeout 60 ridgez decompress -c pipe | same - a.pbm
    wait $!
    [ -p pipe ] || fail "the FIFO was replaced"
}

mode_of() {
    find "$1" -prune -perm "$2" | grep -q . || fail "the mode of $1 is not $2"
}

outputs_get_the_permissions_and_time_of_the_input() {
    ridges 30 30 >a.pbm
    touch -t 200102030405 a.pbm
    umask 027
    for mode in 600 444 664; do
        chmod $mode a.pbm
        ridgez compress -f a.pbm
        ridgez decompress -f -o b.pbm a.pbm.rdz
        mode_of a.pbm.rdz $mode
        mode_of b.pbm $mode
    done
    equal "$(find b.pbm -newer a.pbm)" ""
    ridges 30 30 | ridgez compress -o piped.rdz -
    mode_of piped.rdz 640
}

a_full_disk_spares_the_old_file() {
    ridges 100 100 >a.pbm
    ridgez compress a.pbm
    echo old >a.pbm
    expect 1 with_file_limit 1 ridgez decompress -f a.pbm.rdz
    said "a.pbm: cannot write"
    equal "$(cat a.pbm)" old
    only_files a.pbm a.pbm.rdz
}

a_failing_stdout_is_an_error() {
    [ -c /dev/full ] || skip "there is no /dev/full"
    ridges 30 30 >a.pbm
    ridgez compress a.pbm
    for command in "compress -c a.pbm" "decompress -c a.pbm.rdz" "info a.pbm.rdz" \
        "entropy --json a.pbm" --help "test --help"; do
        expect 1 sh -c "ridgez $command >/dev/full"
        said "\(stdout\): cannot write"
        expect 1 sh -c "ridgez $command >&-"
    done
}

a_write_that_fails_only_at_the_close_is_an_error() {
    need_strace
    ridges 30 30 >a.pbm
    expect 1 strace -o /dev/null -P "$OUT" -e inject=close:error=EDQUOT ridgez entropy a.pbm
    said "\(stdout\): cannot write: Disk quota"
}

# syncs COMMAND...: prints the folder of each file that it syncs, each folder, and each new name.
syncs() {
    strace -o "$OUT" -y -e fsync,linkat "$@"
    sed -n 's/^linkat.*/link/p; s|^fsync.*/\([a-z]*\)/\.ridgez.*|\1/file|p; s|^fsync.*/\([a-z]*\)>.*|\1|p' \
        "$OUT" | xargs
}

a_file_is_synced_before_it_is_named_and_its_folder_after() {
    need_strace
    mkdir a b
    for file in a/1 a/2 b/3; do ridges 9 9 >$file.pbm; done
    equal "$(syncs ridgez compress -j1 a/1.pbm a/2.pbm b/3.pbm)" \
        'a/file link a/file link b/file link a b'
    equal "$(syncs ridgez compress --out-dir a/new a/1.pbm)" 'a new/file link new'
}

a_signal_ends_the_run_cleanly() {
    need timeout
    ridges 30 30 >a.pbm
    mkfifo stalled
    ridgez compress -j1 a.pbm stalled &
    # The FIFO opens once the second input is being read.
    timeout 60 sh -c "exec 3>stalled; kill -TERM $!"
    expect 143 wait $!
    only_files a.pbm a.pbm.rdz stalled
}

damage_is_told_and_spares_the_old_file() {
    ridges 60 60 >a.pbm
    ridgez compress a.pbm
    size=$(size_of a.pbm.rdz)
    head -c $((size / 2)) a.pbm.rdz >cut.rdz
    cp a.pbm.rdz flipped.rdz
    flip_bit flipped.rdz $((size / 2))
    cat a.pbm.rdz a.pbm.rdz >twice.rdz
    : >empty.rdz
    cp a.pbm foreign.rdz
    for case in cut:damaged flipped:damaged twice:damaged empty:empty foreign:"not a ridgez"; do
        name=${case%:*}
        echo old >"$name"
        expect 1 ridgez decompress -f "$name.rdz"
        said "$name.rdz: .*${case#*:}"
        equal "$(cat "$name")" old
        expect 1 ridgez test "$name.rdz" a.pbm.rdz
    done
}

one_bad_file_does_not_stop_the_rest() {
    ridges 30 30 >a.pbm
    head -c 50 a.pbm >cut.pbm
    cp a.pbm z.pbm
    ridgez compress -o stream a.pbm
    mkdir folder
    expect 1 ridgez compress cut.pbm a.pbm missing folder stream z.pbm
    said "cut.pbm: .*truncated"
    said "missing: No such file"
    said "folder: is a directory"
    said "stream: is already compressed"
    only_files a.pbm a.pbm.rdz cut.pbm stream z.pbm z.pbm.rdz
    expect 1 ridgez compress -o missing/a.rdz a.pbm
    said "missing/a.rdz: cannot create"
    expect 1 ridgez compress -f -o folder a.pbm
    expect 1 ridgez compress --out-dir a.pbm z.pbm
    expect 1 ridgez compress -c --model z.pbm a.pbm
    said "z.pbm: not a model"
}

limits_are_kept() {
    printf 'P4\n60000 60000\nx' >huge.pbm
    printf 'P4\n65536 1\nx' >wide.pbm
    ridges 40 25 >a.pbm
    expect 1 ridgez compress --max-pixels 999 huge.pbm wide.pbm a.pbm
    said "huge.pbm: .*limit"
    said "wide.pbm: .*65535"
    said "a.pbm: .*--max-pixels"
    expect 0 ridgez compress --max-pixels 1000 a.pbm
    expect 1 ridgez test --max-pixels 999 a.pbm.rdz
    said "--max-pixels"
    dd if=/dev/null of=sparse bs=1048576 seek=100 2>/dev/null
    expect 1 ridgez compress --image-only --max-pixels 1000 sparse
    said "sparse: .*size limit"
    expect 1 ridgez compress sparse
    said "sparse: not an image.*pack"
}

endless_input_is_refused_by_its_start() {
    for command in 'compress -o out' 'decompress -o out' test info entropy 'binarize -o out.png'; do
        # shellcheck disable=SC2086 # a command and its option
        expect 1 ridgez $command /dev/zero
        said '/dev/zero: .*(not|unknown)'
        if grep -q limit "$ERR"; then fail "$command read on to the limit"; fi
    done
}

a_private_folder_gives_private_outputs() {
    mkdir -p private/open group public
    ridges 20 20 | tee private/a.pbm private/open/b.pbm group/c.pbm >public/d.pbm
    chmod 644 ./*/*.pbm private/open/b.pbm
    chmod 755 public private/open
    chmod 750 group
    chmod 700 private
    ln -s ../private/a.pbm public/link.pbm
    expect 0 ridgez compress --out-dir out ./*/*.pbm private/open/b.pbm
    equal "$(cd out && stat -c %a a.* b.* c.* d.* link.* | xargs)" '600 600 640 644 600'
    ridgez compress -o piped.rdz <private/a.pbm
    equal "$(stat -c %a piped.rdz)" 600
    # Beside its input, the same folder guards it.
    expect 0 ridgez compress private/a.pbm
    expect 0 ridgez decompress -o back.pbm private/a.pbm.rdz
    equal "$(stat -c %a private/a.pbm.rdz back.pbm | xargs)" '644 600'
}

# strace stops the program after its first read, and the file is rewritten meanwhile.
a_file_that_changes_is_not_stored() {
    need_strace
    ridges 200 200 >a.pbm
    ridges 200 200 1 >other
    touch -r a.pbm other
    # shellcheck disable=SC2016 # for the inner shell
    strace -o trace -P "$PWD/a.pbm" -e trace=read -e inject=read:signal=STOP:when=1 \
        sh -c 'echo $$ >pid; exec ridgez compress a.pbm' 2>"$ERR" &
    until grep -qs 'stopped by' trace; do kill -0 $! && sleep 0.05; done
    dd if=other of=a.pbm conv=notrunc 2>/dev/null
    touch -r other a.pbm
    kill -CONT "$(cat pid)"
    if wait $!; then fail "the change went unseen"; fi
    said 'a.pbm: file changed as we read it'
    absent a.pbm.rdz
}

an_archive_is_told_from_a_stream() {
    ridges 30 30 >a.pbm
    ridgez pack prints a.pbm
    ridgez compress a.pbm
    expect 0 ridgez test prints a.pbm.rdz
    for command in decompress info; do
        expect 1 ridgez $command prints
        said "prints: is an archive; use ridgez unpack"
    done
}

a_terminal_gets_progress_and_no_binary() {
    need script
    for seed in 1 2 3; do ridges 30 30 $seed >$seed.pbm; done
    expect 0 on_terminal 'ridgez compress 1.pbm 2.pbm 3.pbm'
    printed "compressing: 1/3 .* left"
    expect 0 on_terminal 'ridgez compress -qf 1.pbm 2.pbm 3.pbm'
    equal "$(cat "$OUT")" ""
    for command in "compress -fc 1.pbm" "compress -o /dev/tty 1.pbm" "decompress -c 1.pbm.rdz" \
        "test -"; do
        expect 1 on_terminal "ridgez $command"
        printed "^ridgez: .* a terminal"
    done
}

names_cannot_steer_a_terminal() {
    name=$(printf 'é\033[2J\n\302\233.pbm')
    shown='é\\x1b\[2J\\x0a\\xc2\\x9b\.pbm'
    expect 1 ridgez compress "$name"
    said "^ridgez: $shown: No such file"
    ridges 30 30 >"$name"
    expect 0 ridgez compress -v "$name"
    said "$shown.*$shown"
    expect 0 ridgez info "$name.rdz"
    printed "$shown"
    expect 0 ridgez entropy "$name"
    printed "$shown"
}

run_tests overwriting_needs_force an_input_is_never_the_output one_name_for_two_inputs_is_an_error \
    a_link_at_the_output_is_replaced_not_followed devices_and_fifos_are_written_into \
    outputs_get_the_permissions_and_time_of_the_input a_full_disk_spares_the_old_file \
    a_failing_stdout_is_an_error a_write_that_fails_only_at_the_close_is_an_error \
    a_file_is_synced_before_it_is_named_and_its_folder_after a_signal_ends_the_run_cleanly \
    damage_is_told_and_spares_the_old_file one_bad_file_does_not_stop_the_rest limits_are_kept \
    an_archive_is_told_from_a_stream a_terminal_gets_progress_and_no_binary \
    names_cannot_steer_a_terminal endless_input_is_refused_by_its_start \
    a_private_folder_gives_private_outputs a_file_that_changes_is_not_stored
