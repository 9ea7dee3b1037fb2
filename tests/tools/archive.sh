#!/bin/sh
# pack, add, list, unpack and test: names, attributes, and what must never be overwritten.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"

# Makes in/a.pbm, in/b.pbm and in/sub/c.pbm.
make_folder() {
    mkdir -p in/sub
    ridges 40 30 1 >in/a.pbm
    ridges 33 40 2 >in/b.pbm
    ridges 17 9 3 >in/sub/c.pbm
}

# holds ARCHIVE NAME...: it tests as sound, and has exactly these entries.
holds() {
    expect 0 ridgez test "$1"
    expect 0 ridgez list "$1"
    shift
    equal "$(cat "$OUT")" "$(printf '%s\n' "$@")"
}

round_trip() {
    make_folder
    chmod 4751 in/a.pbm
    chmod 444 in/b.pbm
    touch -d '1969-07-20 20:17:40.123456789' in/a.pbm
    expect 0 ridgez pack a.rdza in
    equal "$(cat "$OUT" "$ERR")" ''
    holds a.rdza in/a.pbm in/b.pbm in/sub/c.pbm
    expect 0 ridgez unpack --out-dir out/deep a.rdza
    diff -r in out/deep/in
    equal "$(stat -c '%a %y' out/deep/in/a.pbm)" "751 $(stat -c %y in/a.pbm)"
    equal "$(stat -c %a out/deep/in/b.pbm)" 444
}

formats_text_and_pages_come_back() {
    need jq
    make_folder
    cat in/a.pbm in/b.pbm >in/pages.pbm
    printf 'P1\n# subject 17\n2 1\n01\n' >in/text.pbm
    ridgez compress -c --ppi 569 in/a.pbm | ridgez decompress -o in/png.dat --format png
    expect 0 ridgez pack a.rdza in
    expect 0 ridgez unpack --out-dir out a.rdza
    same in/pages.pbm out/in/pages.pbm
    same in/png.dat out/in/png.dat
    grep -q 'subject 17' out/in/text.pbm
    expect 0 ridgez list --json a.rdza
    json ".total == {entries: 6, bytes: $(size_of a.rdza)}"
    json '.entries[2] | .name == "in/pages.pbm" and .pages == 2 and .copy == false'
    json '.entries[3] | .format == "png" and (.ppi_x | round) == 569 and .width == 40'
    expect 0 ridgez pack --strip b.rdza in/text.pbm
    expect 0 ridgez unpack -c b.rdza
    equal "$(grep -c subject "$OUT")" 0
    expect 0 ridgez unpack --format png a.rdza in/b.pbm
    grep -q PNG in/b.png
}

equal_images_are_stored_once() {
    need jq
    ridges 200 200 >a.pbm
    cp a.pbm b.pbm
    ridgez compress -c --ppi 500 a.pbm | ridgez decompress -o c.png
    cp c.png d.png
    ridgez pack a.rdza a.pbm b.pbm c.png
    ridgez add a.rdza d.png
    expect 0 ridgez list --json a.rdza
    json '.entries[1:] | length == 3 and all(.copy and .reference == "a.pbm" and .bytes < 70 + (if .format == "png" then 80 else 0 end))'
    ridgez unpack --out-dir out a.rdza
    for file in a.pbm b.pbm c.png d.png; do same $file out/$file; done
    ridgez pack --no-references b.rdza a.pbm b.pbm
    expect 0 ridgez list --json b.rdza
    json '.entries | all(.reference == null)'
}

names_select_entries_and_folders() {
    make_folder
    cp in/a.pbm in/sub.pbm
    ridgez pack a.rdza ./in/
    mkdir out
    cd out
    expect 1 ridgez unpack ../a.rdza ./in/sub/ in/a.pbm in/a.pbm in/su
    said 'in/su: not found'
    only_files in/a.pbm in/sub/c.pbm
    echo in/b.pbm | expect 0 ridgez unpack --files-from - -c ../a.rdza
    same "$OUT" ../in/b.pbm
    expect 1 ridgez unpack -c ../a.rdza in
    expect 1 ridgez unpack ../a.rdza ''
}

paths_become_relative() {
    make_folder
    cd in/sub
    expect 0 ridgez pack a.rdza ../a.pbm "$PWD/c.pbm" ..//sub/../b.pbm ../a.pbm
    said 'without a leading /'
    holds a.rdza "$(printf '%s\n' a.pbm b.pbm "${PWD#/}/c.pbm" | sort)"
    cp c.pbm a.pbm
    expect 1 ridgez pack b.rdza a.pbm ../a.pbm
    said '\.\./a.pbm: not stored: a.pbm has the same entry name'
}

odd_names_stay_text() {
    need jq
    mkdir in
    for name in "$(printf 'caf\351')" "$(printf 'a\nb\033[2J')" - ' "q" '; do
        ridges 9 9 >"in/$name"
    done
    find in -type f -print0 | ridgez pack --files-from - -0 a.rdza
    holds a.rdza 'in/ "q" ' in/- 'in/a\x0ab\x1b[2J' 'in/caf\xe9'
    expect 0 ridgez list --json a.rdza
    json '.entries[2].name == "in/a\nb\u001b[2J"'
    ridgez list -0 a.rdza | ridgez unpack --files-from - -0 --out-dir out a.rdza
    diff -r in out/in
}

what_is_left_out_is_named() {
    make_folder
    mkfifo in/fifo
    ln -s nowhere in/dangling
    ln -s . in/loop
    ln -s a.pbm in/link.pbm
    expect 1 ridgez pack --dereference a.rdza in missing
    for name in fifo dangling loop missing; do said "$name: "; done
    holds a.rdza in/a.pbm in/b.pbm in/link.pbm in/sub/c.pbm
    printf 'P2 3 1 255 0 128 255\n' >blank.pgm
    expect 1 ridgez add --binarize a.rdza blank.pgm
    said 'blank.pgm: not stored: .*finger'
    holds a.rdza in/a.pbm in/b.pbm in/link.pbm in/sub/c.pbm
}

pack_overwrites_only_archives_and_only_if_forced() {
    make_folder
    ridgez pack a.rdza in/a.pbm
    expect 1 ridgez pack a.rdza in
    said 'already exists'
    expect 1 ridgez pack -f a.rdza missing
    holds a.rdza in/a.pbm
    expect 1 ridgez pack -f in/a.pbm in/b.pbm
    said 'name the archive first'
    expect 1 ridgez add in/a.pbm in/b.pbm
    ridges 40 30 1 | same - in/a.pbm
    expect 1 ridgez add new.rdza in
    expect 2 ridgez pack new.rdza
    expect 0 ridgez pack -f a.rdza in/b.pbm
    holds a.rdza in/b.pbm
    only_files a.rdza in/a.pbm in/b.pbm in/sub/c.pbm
}

the_archive_may_lie_in_its_folder() {
    make_folder
    cd in
    expect 0 ridgez pack a.rdza .
    expect 0 ridgez pack -f a.rdza .
    expect 0 ridgez add a.rdza .
    holds a.rdza a.pbm b.pbm sub/c.pbm
}

private_files_make_a_private_archive() {
    umask 022
    make_folder
    ridgez pack a.rdza in
    chmod 600 in/b.pbm
    ridgez pack b.rdza in
    equal "$(stat -c %a a.rdza) $(stat -c %a b.rdza)" '644 600'
    cp in/b.pbm secret.pbm
    expect 0 ridgez add a.rdza secret.pbm
    said 'only by its owner'
    equal "$(stat -c %a a.rdza)" 600
}

adding_a_name_again() {
    make_folder
    ridgez pack a.rdza in/a.pbm in/b.pbm
    cp a.rdza before
    expect 0 ridgez add a.rdza in/a.pbm
    same a.rdza before
    cp in/a.pbm old.pbm
    ridges 40 30 9 >in/a.pbm
    expect 1 ridgez add a.rdza in
    said 'in/a.pbm: not stored.*-f'
    ridgez unpack -c a.rdza in/a.pbm | same - old.pbm
    cmp -i 28 -n $(($(size_of before) - 28)) before a.rdza
    chmod 400 in/b.pbm
    expect 0 ridgez add -f a.rdza in
    holds a.rdza in/a.pbm in/b.pbm in/sub/c.pbm
    ridgez unpack --out-dir out a.rdza
    diff -r in out/in
    equal "$(stat -c %a out/in/b.pbm)" 400
}

unpack_spares_existing_files() {
    make_folder
    ridgez pack a.rdza in
    mv in kept
    mkdir in
    echo mine >in/a.pbm
    expect 1 ridgez unpack a.rdza
    said 'in/a.pbm: already exists'
    equal "$(cat in/a.pbm)" mine
    same in/b.pbm kept/b.pbm
    expect 0 ridgez unpack -f a.rdza
    diff -r in kept
    cp a.rdza in/a.pbm
    expect 1 ridgez unpack -f in/a.pbm
    same a.rdza in/a.pbm
}

unpack_follows_no_link() {
    make_folder
    ridgez pack a.rdza in
    mkdir -p out/in outside
    echo mine >outside/file
    ln -s ../../outside out/in/sub
    ln -s ../../outside/file out/in/a.pbm
    ln -s ../../outside/new out/in/b.pbm
    expect 1 ridgez unpack --out-dir out a.rdza
    expect 1 ridgez unpack -f --out-dir out a.rdza
    said 'c.pbm: not written: one of its folders is a link'
    same out/in/a.pbm in/a.pbm
    equal "$(ls outside) $(cat outside/file)" 'file mine'
}

# with_name ARCHIVE NAME: prints its one entry under another name of that length, and no index.
with_name() {
    size=$(ridgez list --json "$1" | jq '.entries[0].bytes')
    tail -c +29 "$1" | head -c $((size - 4)) | sed "s|$(ridgez list "$1")|$2|" >record
    head -c 28 "$1"
    cat record
    # The end of a gzip file has the CRC-32, low byte first.
    for i in 5 6 7 8; do gzip <record | tail -c $i | head -c 1; done
}

unpack_refuses_unsafe_names() {
    need jq gzip
    for name in ../escaped d/../../escaped "$PWD/escaped" .. d//x; do
        plain=$(echo "$name" | tr -c '\n' x)
        ridges 9 9 >"$plain"
        ridgez pack -f a.rdza "$plain"
        with_name a.rdza "$name" >b.rdza
        rm "$plain"
        expect 1 ridgez unpack --out-dir out b.rdza
        said 'unsafe name'
        only_files a.rdza b.rdza record
    done
}

# The recipe of the manual.
split_with_gnu_parallel() {
    need parallel
    parallel --version | grep -q GNU || skip 'not GNU parallel'
    make_folder
    HOME=$PWD
    find in -type f -print0 | sort -z |
        parallel --pipe --recend '\0' -N 2 ridgez pack -j1 --files-from - -0 'part-{#}.rdza'
    holds part-1.rdza in/a.pbm in/b.pbm
    holds part-2.rdza in/sub/c.pbm
    parallel ridgez unpack -j1 --out-dir out ::: part-*.rdza
    diff -r in out/in
}

run_tests round_trip formats_text_and_pages_come_back equal_images_are_stored_once \
    names_select_entries_and_folders paths_become_relative odd_names_stay_text \
    what_is_left_out_is_named pack_overwrites_only_archives_and_only_if_forced \
    the_archive_may_lie_in_its_folder private_files_make_a_private_archive adding_a_name_again \
    unpack_spares_existing_files unpack_follows_no_link unpack_refuses_unsafe_names \
    split_with_gnu_parallel
