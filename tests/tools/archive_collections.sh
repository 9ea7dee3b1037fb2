#!/bin/sh
# A collection as it is found: side files, folders, privacy, patterns, diff and JSON.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"

umask 022
chmod 755 "$scratch"

make_collection() {
    mkdir -p in/empty in/sub
    ridges 40 30 1 >in/a.pbm
    printf 'P1\n#  subject   17\n2   1\n0 1\n\n' >in/sub/odd.pbm
    printf 'P3 2 2 255 255 0 0 0 255 0 0 0 255 9 9 9\n' >in/colour.ppm
    printf 'P4 45 45 cut' >in/damaged.pbm
    echo notes >in/readme.txt
    : >in/sub/nothing
}

# attributes FOLDER: the permissions and time of all in it.
attributes() {
    (cd "$1" && find . -exec stat -c '%a %y %n' {} + | sort)
}

# modes PATH...
modes() {
    stat -c %a "$@" | paste -s -d ' '
}

every_file_and_folder_comes_back() {
    make_collection
    chmod 750 in/empty
    touch -d '2001-02-03 04:05:06.7' in/empty in/sub in
    chmod 555 in/sub
    expect 0 ridgez pack a.rdza in
    said 'damaged.pbm: warning: .*looks damaged'
    equal "$(wc -l <"$ERR")" 1
    expect 0 ridgez unpack --out-dir out a.rdza
    diff -r in out/in
    equal "$(attributes out/in)" "$(attributes in)"
    expect 0 ridgez list --folders a.rdza in/empty in/sub
    equal "$(paste -s "$OUT")" "$(printf 'in/empty/\tin/sub/\tin/sub/nothing\tin/sub/odd.pbm')"
    cp a.rdza before
    touch in
    expect 0 ridgez add a.rdza in
    same a.rdza before
}

# The sizes lie around that of a chunk.
large_files_go_through_in_pieces() {
    mkdir in
    for size in 262143 262144 262145 524288; do seq 200000 | head -c $size >in/$size; done
    seq 200000 | gzip -1 >in/noise.gz
    ridgez pack a.rdza in
    ridgez remove a.rdza in/262143
    rm in/262143
    ridgez unpack --out-dir out a.rdza
    diff -r in out/in
    flip_bit in/524288 400000
    expect 1 ridgez diff a.rdza
    equal "$(cat "$OUT")" 'changed: in/524288'
}

a_large_file_takes_little_memory() {
    # shellcheck disable=SC3045
    (ulimit -v 60000 && ridgez --version >/dev/null) || skip 'memory cannot be limited here'
    dd if=/dev/zero of=large bs=1 count=1 seek=70000000 2>/dev/null
    # shellcheck disable=SC3045
    (ulimit -v 60000 && ridgez pack -j1 a.rdza large && ridgez unpack -j1 -c a.rdza | same - large)
    printf 'II*\0' | dd of=large conv=notrunc 2>/dev/null
    # shellcheck disable=SC3045
    (ulimit -v 60000 && expect 0 ridgez pack -fj1 a.rdza large)
    said 'kept as bytes'
    ridgez unpack -c a.rdza | same - large
}

an_archive_within_an_archive_shows_no_entries() {
    ridges 45 45 >inner.pbm
    ridgez pack --parity 0 inner.rdza inner.pbm
    head -c 100 inner.rdza | gzip >noise
    cat inner.rdza noise >inner
    ridgez pack whole.rdza inner
    head -c $(($(size_of inner.rdza) + 60)) whole.rdza >a.rdza
    expect 1 ridgez list a.rdza
    equal "$(cat "$OUT")" ''
}

a_large_file_that_is_no_archive_is_refused_at_once() {
    need_strace
    dd if=/dev/zero of=large bs=1 count=1 seek=20000000000 2>/dev/null || skip 'no sparse files'
    expect 1 strace -o calls -e trace=pread64 ridgez list large
    said 'not a ridgez archive'
    [ "$(wc -l <calls)" -lt 1000 ] || fail 'it read on'
}

a_file_that_changes_is_not_stored() {
    need_strace
    ridges 45 45 >a.pbm
    ridges 45 45 1 >b.pbm
    echo notes >c.txt
    for file in b.pbm c.txt; do
        rm -f a.rdza calls
        # The second read of the file is held up, and meanwhile the file is written in place.
        strace -o calls -P "$PWD/$file" -e trace=pread64 \
            -e inject=pread64:delay_enter=700ms:when=2 ridgez pack -j1 a.rdza a.pbm $file 2>"$ERR" &
        until grep -qs pread64 calls; do sleep 0.02; done
        flip_bit $file 4
        if wait $!; then fail 'it exited with 0'; fi
        said "$file: not stored: file changed as we read it"
        equal "$(ridgez list a.rdza)" a.pbm
    done
}

a_private_folder_stays_private() {
    mkdir -m 700 priv
    mkdir priv/sub open
    ridges 9 9 | tee priv/a.pbm priv/sub/b.pbm >open/c.pbm
    ridgez pack open.rdza open
    ridgez pack 1.rdza priv
    ridgez pack 2.rdza priv/a.pbm
    ridgez pack 3.rdza priv/sub
    (cd priv && ridgez pack ../4.rdza . && ridgez pack ../5.rdza a.pbm && ridgez pack 6.rdza a.pbm)
    ridgez copy priv/6.rdza 7.rdza
    equal "$(modes open.rdza [1-5].rdza 7.rdza)" '644 600 600 600 600 600 600'
    for i in 1 2 3 4 5 7; do ridgez unpack -q --out-dir $i $i.rdza; done
    ridgez unpack -q --out-dir 6 priv/6.rdza
    equal "$(modes 1/priv 1/priv/a.pbm 2/priv 3/priv/sub 4 4/a.pbm)" '700 644 700 700 700 644'
    equal "$(modes 5/a.pbm 6/a.pbm 7/a.pbm)" '600 600 600'
    mkdir -p 8/priv
    ridgez unpack -q --out-dir 8 1.rdza
    equal "$(modes 8/priv 8/priv/a.pbm 8/priv/sub)" '755 600 700'
    ridgez add -q open.rdza priv/a.pbm
    equal "$(modes open.rdza)" 600
}

a_folder_that_became_private_is_not_opened_up() {
    mkdir -p in out/in
    echo secret >in/a.txt
    ridgez pack a.rdza in
    chmod 700 in
    ridgez add -q a.rdza in
    ridgez unpack -q --out-dir out a.rdza
    equal "$(modes a.rdza out/in/a.txt)" '600 600'
}

what_one_group_may_read_passes_to_no_other() {
    echo own >own.txt
    echo other >other.txt
    chmod 640 own.txt other.txt
    chgrp $(($(id -g) + 1)) other.txt 2>/dev/null || skip 'no second group'
    ridgez pack a.rdza own.txt
    chmod 640 a.rdza
    ridgez add -q a.rdza other.txt
    ridgez unpack -q --out-dir out a.rdza
    equal "$(modes a.rdza out/own.txt out/other.txt)" '600 640 600'
}

patterns_choose_and_exclude() {
    make_collection
    cp in/a.pbm 'in/[x].pbm'
    ridgez pack -q --exclude '*.txt' --exclude "$(pwd -P)/in/sub" a.rdza in
    equal "$(ridgez list a.rdza | paste -s -d ' ')" 'in/[x].pbm in/a.pbm in/colour.ppm in/damaged.pbm'
    equal "$(ridgez list a.rdza '*.p?m' --exclude '*d.pbm' --exclude '?x*' | paste -s -d ' ')" \
        'in/a.pbm in/colour.ppm'
    equal "$(ridgez list a.rdza 'in/[x].pbm')" 'in/[x].pbm'
    expect 1 ridgez list a.rdza '*.png'
    said 'not found'
    mkdir out
    cd out
    expect 0 ridgez unpack ../a.rdza 'i?/[ac]*'
    only_files in/a.pbm in/colour.ppm
}

diff_names_what_differs() {
    need jq
    make_collection
    echo outside >elsewhere.txt
    ridgez pack -q a.rdza in
    cp -R in copy
    expect 0 ridgez diff a.rdza
    equal "$(cat "$OUT")" ''
    said '2 names were not compared'
    printf 'P1\n# subject 17\n2 1\n0 1\n' >in/sub/odd.pbm
    rm in/readme.txt
    rmdir in/empty
    mkdir in/more
    echo new | tee in/more/b.txt >in/sub/c.txt
    before=$(attributes .)
    expect 1 ridgez diff a.rdza
    equal "$(cat "$OUT")" "$(printf '%s\n' 'missing: in/empty' 'new: in/more' 'new: in/more/b.txt' \
        'missing: in/readme.txt' 'new: in/sub/c.txt' 'changed: in/sub/odd.pbm')"
    equal "$(attributes .)" "$before"
    expect 1 ridgez diff --json --exclude more a.rdza
    json '(.ok | not) and (.total | .changed == 1 and .missing == 2 and .new == 1)'
    mkdir other
    mv copy other/in
    expect 0 ridgez diff a.rdza other
    (cd other/in && ridgez pack -q top.rdza . && ridgez diff top.rdza && echo new >d.txt)
    expect 1 ridgez diff other/in/top.rdza other/in
    equal "$(cat "$OUT")" 'new: d.txt'
}

# The parts of a job array are merged, and one job has died.
diff_finds_a_subject_that_no_part_holds() {
    need jq
    for subject in 101 102 103; do
        mkdir -p data/prints/$subject
        echo $subject >data/prints/$subject/a
    done
    mkdir parts
    for subject in 101 103; do
        (cd data && ridgez pack ../parts/$subject.rdza prints/$subject/a)
        ridgez copy parts/$subject.rdza parts/all.rdza
    done
    expect 1 ridgez diff parts/all.rdza data
    equal "$(cat "$OUT" "$ERR")" "$(printf 'new: prints/102\nnew: prints/102/a')"
    expect 0 ridgez diff --exclude 102 parts/all.rdza data
    echo notes >data/notes
    expect 0 ridgez diff --json parts/101.rdza data
    json '.ok and .not_compared == 3'
    said '3 names were not compared'
    mkdir data/prints/101/deep
    (cd data/prints && ridgez pack ../../parts/tops.rdza 101/a 103/a)
    expect 1 ridgez diff parts/tops.rdza data/prints
    equal "$(cat "$OUT")" 'new: 101/deep'
    said '1 name was not compared'
}

# calls_for DEPTH: how many calls on files it takes to pack a chain of so many folders.
calls_for() {
    mkdir -p "$1/$(seq "$1" | sed 's/.*/d/' | paste -s -d /)"
    strace -o calls -e trace=%file ridgez pack -j1 --exclude '*x*y' "$1.rdza" "$1"
    wc -l <calls
}

a_deep_folder_costs_no_more_calls_than_a_shallow_one() {
    need_strace
    [ "$(calls_for 200)" -le $((2 * $(calls_for 100))) ] || fail 'the calls grow faster than the folders'
}

# Trying each pair of slashes of each name would take hours here. The limit only ends such a run.
a_deep_folder_can_be_excluded_from() {
    need timeout
    deep=$(seq 1500 | sed 's/.*/d/' | paste -s -d /)
    mkdir -p "$deep/out"
    echo kept >"$deep/a"
    echo left >"$deep/out/a"
    expect 0 timeout 100 ridgez pack --exclude '*[xyz]' --exclude 'd/o?t' a.rdza d
    equal "$(ridgez list a.rdza)" "$deep/a"
}

folders_keep_their_sticky_and_setgid_bits() {
    mkdir -p in/sticky in/setgid
    echo program >in/setgid/a
    chmod 1777 in/sticky
    chmod 2775 in/setgid
    chmod 6755 in/setgid/a
    ridgez pack a.rdza in
    ridgez copy a.rdza b.rdza
    ridgez unpack --out-dir out b.rdza
    equal "$(modes out/in out/in/sticky out/in/setgid out/in/setgid/a)" '755 1777 2775 755'
}

images_alone_can_be_kept_and_given() {
    need jq
    make_collection
    ridgez pack -q a.rdza in
    ridgez pack -q --image-only b.rdza in
    expect 0 ridgez list --json a.rdza in/a.pbm in/readme.txt
    json '.entries | map([.content, .file_bytes]) == [["file", 159], ["bytes", 6]]'
    expect 0 ridgez list -v b.rdza in/a.pbm
    printed 'in/a.pbm \(image only\)'
    expect 0 ridgez diff b.rdza
    expect 1 ridgez pack --strip c.rdza in
    said 'damaged.pbm: not stored'
    expect 0 ridgez unpack --strip --exclude damaged.pbm --out-dir out a.rdza
    said 'readme.txt: warning: .*keeps all its text'
    if grep -q subject out/in/sub/odd.pbm; then fail 'the text is there'; fi
    same in/a.pbm out/in/a.pbm
    expect 0 ridgez unpack --format png --out-dir png a.rdza in/sub in/readme.txt in/[cd]*
    cd png
    only_files in/colour.png in/damaged.pbm in/readme.txt in/sub/nothing in/sub/odd.png
}

an_image_from_a_record_comes_back_in_a_format_that_can_be_written() {
    cp "$SOURCE_DIR/tests/golden/images/files/record.an2" .
    ridgez pack --image-only a.rdza record.an2
    expect 0 ridgez diff a.rdza
    expect 0 ridgez unpack --out-dir out a.rdza
    ls out/record.png >/dev/null 2>&1 || ls out/record.tif* >/dev/null
}

a_name_is_a_file_or_a_folder() {
    echo file >a
    ridgez pack a.rdza a
    rm a
    mkdir a
    echo file >a/b
    expect 1 ridgez add a.rdza a
    said 'a file and a folder of one name'
    ridgez pack -f a.rdza a/b
    rm -r a
    echo file >a
    expect 1 ridgez add -f a.rdza a
    equal "$(ridgez list a.rdza)" a/b
}

commands_report_in_json() {
    need jq
    make_collection
    expect 0 ridgez pack --json a.rdza in
    json ".ok and .committed and .total.stored == 6 and .bytes == $(size_of a.rdza)"
    json '.events | map(select(.event == "warning").name) == ["in/damaged.pbm"]'
    echo other >in/readme.txt
    echo new >in/new.txt
    expect 1 ridgez add --json a.rdza in
    json '(.ok | not) and .committed and (.total | .stored == 1 and .same == 5 and .failed == 1)'
    ridgez compress in/a.pbm
    cp a.rdza b.rdza
    flip_bit b.rdza 70
    expect 1 ridgez test --json a.rdza b.rdza in/a.pbm.rdz missing
    json '(.ok | not) and (.files | map(.ok) == [true, false, true, false])'
    json '.files[1] | .entries == 7 and .corrected == 1 and .events[0].event == "corrected"'
}

run_tests every_file_and_folder_comes_back large_files_go_through_in_pieces \
    a_large_file_takes_little_memory an_archive_within_an_archive_shows_no_entries \
    a_large_file_that_is_no_archive_is_refused_at_once a_file_that_changes_is_not_stored \
    a_private_folder_stays_private a_folder_that_became_private_is_not_opened_up \
    what_one_group_may_read_passes_to_no_other patterns_choose_and_exclude diff_names_what_differs \
    diff_finds_a_subject_that_no_part_holds a_deep_folder_costs_no_more_calls_than_a_shallow_one \
    a_deep_folder_can_be_excluded_from folders_keep_their_sticky_and_setgid_bits \
    images_alone_can_be_kept_and_given a_name_is_a_file_or_a_folder commands_report_in_json \
    an_image_from_a_record_comes_back_in_a_format_that_can_be_written
