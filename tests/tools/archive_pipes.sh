#!/bin/sh
# Archives on standard input and output, and archives that many machines make.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"

umask 022

# The numbers do not fit into a pipe's buffer, even deflated.
make_folder() {
    mkdir -p in/sub scratch
    TMPDIR=$PWD/scratch
    export TMPDIR
    for i in 1 2 3; do ridges 45 45 "$i" >"in/$i.pbm"; done
    cp in/1.pbm in/sub/twin.pbm
    seq 100000 >in/sub/numbers
    chmod 640 in/2.pbm
}

# piped FILE COMMAND...: the file reaches the command through a pipe, which cannot seek.
piped() {
    file=$1
    shift
    # shellcheck disable=SC2002
    cat "$file" | "$@"
}

# same_entries ARCHIVE: the one on standard input is sound, and lists the same. Their bytes may
# differ in the flags for private folders above the test's own.
same_entries() {
    cat >sent.rdza
    equal "$(ridgez list sent.rdza)" "$(ridgez list "$1")"
    ridgez test sent.rdza
}

a_pipe_gets_the_entries_of_a_file() {
    make_folder
    ridgez pack a.rdza in
    ridgez pack -v - in 2>/dev/null | same_entries a.rdza
    find in -type f | sort >list
    ridgez pack -T list listed.rdza
    ridgez pack -T - - <list | same_entries listed.rdza
    ridgez copy a.rdza part.rdza in/sub
    ridgez copy a.rdza - in/sub | same_entries part.rdza
    piped a.rdza ridgez copy - - in/sub | same - part.rdza

    ridgez pack - in >in/self.rdza
    expect 1 ridgez list in/self.rdza in/self.rdza
    equal "$(ls -A scratch)" ''
}

every_reader_takes_a_pipe() {
    need jq
    make_folder
    ridgez pack a.rdza in
    equal "$(piped a.rdza ridgez list -v -)" "$(ridgez list -v a.rdza)"
    expect 0 piped a.rdza ridgez test --json -
    json '.files[0] | .archive and .entries == 5'
    expect 0 piped a.rdza ridgez test
    expect 0 piped a.rdza ridgez diff -
    piped a.rdza ridgez unpack -c - in/3.pbm | same - in/3.pbm
    expect 0 piped a.rdza ridgez unpack --out-dir out -
    equal "$(cat "$ERR")" ''
    diff -r in out/in
    equal "$(stat -c %a out/in/1.pbm out/in/2.pbm | xargs)" '644 640'

    # The first bytes may come one at a time.
    { head -c 1 a.rdza && sleep 0.1 && tail -c +2 a.rdza; } | ridgez test -
    ridgez compress -c in/1.pbm >stream.rdz
    expect 0 piped stream.rdz ridgez test -
    expect 1 piped a.rdza ridgez decompress -c -
    said 'is an archive'
    equal "$(ls -A scratch)" ''
}

a_received_archive_is_as_private_as_its_files() {
    make_folder
    chmod 600 in/3.pbm
    ridgez pack a.rdza in
    piped a.rdza ridgez copy - open.rdza in/1.pbm
    piped a.rdza ridgez copy - closed.rdza in/3.pbm
    equal "$(stat -c %a open.rdza closed.rdza | xargs)" '644 600'
}

a_private_folder_is_not_lost_on_the_way() {
    mkdir -m 700 private
    mkdir private/in
    ridges 45 45 >private/in/a.pbm
    (cd private && ridgez pack - in) | ridgez copy - sent.rdza
    equal "$(stat -c %a sent.rdza)" 600
    (cd private && ridgez pack a.rdza in)
    (cd private && ridgez copy a.rdza -) | ridgez copy - copied.rdza
    equal "$(stat -c %a copied.rdza)" 600
    [ -L /dev/stdin ] || skip 'standard input has no name here'
    ridgez copy - redirected.rdza <private/a.rdza
    equal "$(stat -c %a redirected.rdza)" 600
}

bad_input_is_reported() {
    make_folder
    ridgez pack a.rdza in
    expect 1 ridgez list - </dev/null
    said 'stdin.*empty'
    expect 1 piped in/1.pbm ridgez list -
    said 'not a ridgez archive'
    head -c 100000 a.rdza >cut.rdza
    expect 1 piped cut.rdza ridgez test -
    said 'truncated'
    expect 1 piped a.rdza ridgez test - -
    said 'only once'
}

wrong_usage_is_refused() {
    make_folder
    ridgez pack a.rdza in
    expect 2 ridgez pack --json - in
    expect 2 ridgez add - in
    expect 2 ridgez remove - in
    expect 2 ridgez unpack -T - - <a.rdza
    expect 2 ridgez copy -T - - b.rdza <a.rdza
    expect 1 sh -c 'ridgez copy a.rdza - >>a.rdza'
    said 'into itself'
    expect 1 ridgez pack - missing
    equal "$(cat "$OUT")" ''
}

a_terminal_is_refused() {
    need script
    make_folder
    expect 1 on_terminal 'ridgez pack - in'
    printed 'will not write an archive to a terminal'
    expect 1 on_terminal 'ridgez list -'
    printed 'will not read an archive from a terminal'
}

a_closed_pipe_or_a_full_disk_is_a_failure() {
    make_folder
    ridgez pack a.rdza in
    (trap '' PIPE && ridgez pack - in 2>message || echo $? >status) | head -c 1 >/dev/null
    equal "$(cat status)" 1
    grep -q 'stdout.*cannot write' message
    expect 1 with_file_limit 20 ridgez pack - in
    said 'scratch file.*TMPDIR'
    equal "$(cat "$OUT")" ''
    expect 1 piped a.rdza with_file_limit 20 ridgez list -
    said 'cannot write a scratch file.*TMPDIR'
    expect 1 env TMPDIR=nowhere ridgez copy a.rdza -
    said 'cannot create a scratch file in nowhere'
    equal "$(ls -A scratch)" ''
}

# example_with WORD: the example under "Many machines" in the manual that has this word.
example_with() {
    sed -n '/^\.SS Many machines/,/^\.SH/p' "$SOURCE_DIR/man/ridgez-archive.1" |
        sed "s/\\\\-/-/g; s/\\\\(aq/'/g; s/\\\\e/\\\\/g" | awk -v word="$1" '
            /^\.RE/ { if (index(text, word)) printf "%s", text; inside = 0 }
            inside { text = text $0 "\n" }
            /^\.RS/ { inside = 1; text = "" }'
}

a_job_that_died_is_found_after_merging() {
    need parallel
    parallel --version | grep -q GNU || skip 'not GNU parallel'
    HOME=$PWD
    mkdir prints bin
    for i in 1 2 3 4 5 6; do ridges 45 45 "$i" >"prints/$i.pbm"; done
    # This stands in for the program, and dies in the second job.
    cat >bin/ridgez <<END
#!/bin/sh
case "\$*" in pack*part-2.rdza) kill -KILL \$\$ ;; esac
exec "$(command -v ridgez)" "\$@"
END
    chmod +x bin/ridgez
    example_with --recend | sed 's/-N 10000/-N 2/' >split.sh
    example_with 'ridgez copy' >merge.sh
    PATH=$PWD/bin:$PATH sh split.sh
    absent part-2.rdza
    expect 1 sh merge.sh
    equal "$(cat "$OUT")" "$(printf 'new: prints/%s.pbm\n' 3 4)"

    ridgez add prints.rdza prints
    expect 0 ridgez diff prints.rdza
}

run_tests a_pipe_gets_the_entries_of_a_file a_private_folder_is_not_lost_on_the_way \
    every_reader_takes_a_pipe \
    a_received_archive_is_as_private_as_its_files bad_input_is_reported wrong_usage_is_refused \
    a_terminal_is_refused a_closed_pipe_or_a_full_disk_is_a_failure \
    a_job_that_died_is_found_after_merging
