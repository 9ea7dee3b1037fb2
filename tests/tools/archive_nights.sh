#!/bin/sh
# Keeping an archive up to date: unchanged files, quick comparisons and dry runs.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"

GOLDEN=$SOURCE_DIR/tests/golden
umask 022

# Prints with references, a copy, a grey print, a link, and a file in chunks.
make_folder() {
    mkdir in
    cp "$GOLDEN"/images/moved[123].pbm "$GOLDEN/images/text.pbm" in
    cp in/moved1.pbm in/twin.pbm
    grey_ridges 1 >in/grey.pgm
    seq 100000 >in/numbers
    ln -s numbers in/link
    chmod -R u+w in
}

# No print can be decoded under this limit, so a command that succeeds has decoded none.
UNDECODED=--max-pixels=1

# change_in_secret FILE: changes a byte, but neither the size nor the time.
change_in_secret() {
    touch -r "$1" stamp
    flip_bit "$1" $(($(size_of "$1") / 2))
    touch -r stamp "$1"
}

# spoil ARCHIVE NAME OFFSET: overwrites bytes of an entry, at this distance from its name.
spoil() {
    at=$(grep -abo "$2" "$1" | head -n 1 | cut -d: -f1)
    printf 'ruined for good' | dd of="$1" bs=1 seek=$((at + $3)) conv=notrunc 2>/dev/null
}

# a_reference ARCHIVE: the name of an entry that another one is coded by.
a_reference() {
    ridgez list -v "$1" | sed -n 's/.* given //p' | head -n 1
}

unchanged_files_are_not_decoded() {
    make_folder
    ridgez pack --level fast a.rdza in
    cp a.rdza before
    expect 0 ridgez add $UNDECODED a.rdza in
    expect 0 ridgez add $UNDECODED -f a.rdza in
    expect 0 ridgez diff $UNDECODED --quick a.rdza
    same a.rdza before
    expect 1 ridgez diff $UNDECODED a.rdza

    # Another time makes add decode, but not diff.
    touch -d 2001-01-01 in/grey.pgm
    expect 1 ridgez add $UNDECODED a.rdza in
    expect 0 ridgez add a.rdza in
    expect 0 ridgez diff $UNDECODED --quick a.rdza
}

sums_outlast_copies_and_recoding() {
    make_folder
    ridgez pack --level fast a.rdza in
    gone=$(a_reference a.rdza)
    ridgez remove -q a.rdza "$gone"
    rm "$gone"
    expect 0 ridgez add $UNDECODED a.rdza in
    ridgez copy a.rdza b.rdza in/twin.pbm in/numbers
    expect 0 ridgez add $UNDECODED b.rdza in/twin.pbm in/numbers

    chmod 755 in/grey.pgm
    expect 0 ridgez add $UNDECODED -v -f a.rdza in
    said 'grey.pgm: replaced'
    expect 0 ridgez diff $UNDECODED --quick a.rdza
    expect 0 ridgez test a.rdza b.rdza
}

a_change_that_keeps_size_and_time_is_found() {
    make_folder
    ridgez pack --level fast a.rdza in
    change_in_secret in/moved2.pbm
    change_in_secret in/numbers
    echo >>in/grey.pgm
    rm in/twin.pbm
    expect 1 ridgez diff $UNDECODED --quick a.rdza
    equal "$(cat "$OUT")" "$(printf 'changed: in/%s\n' grey.pgm moved2.pbm numbers)
missing: in/twin.pbm"
    expect 1 ridgez add a.rdza in
    said 'moved2.pbm: not stored'
    said 'numbers: not stored'
    expect 0 ridgez add -f a.rdza in
    ridgez unpack --out-dir out a.rdza
    same in/moved2.pbm out/in/moved2.pbm
}

the_sum_of_an_image_covers_the_options() {
    cp "$GOLDEN/images/text.pbm" .
    ridgez pack --image-only --ppi 500 a.rdza text.pbm
    expect 0 ridgez add $UNDECODED --image-only --ppi 500 a.rdza text.pbm
    for options in '' '--ppi 1000' '--ppi 500 --strip'; do
        # shellcheck disable=SC2086 # a list of words
        expect 1 ridgez add --image-only $options a.rdza text.pbm
        # shellcheck disable=SC2086
        expect 1 ridgez diff --quick $options a.rdza
    done

    grey_ridges 1 >grey.pgm
    ridgez pack --binarize b.rdza grey.pgm
    expect 0 ridgez add $UNDECODED --binarize b.rdza grey.pgm
    expect 1 ridgez add --binarize --invert b.rdza grey.pgm
    expect 1 ridgez add --binarize=otsu b.rdza grey.pgm

    seq 1000 | head -c 1200 >raw
    ridgez pack --image-only --raw 30x40 c.rdza raw
    expect 0 ridgez add --image-only --raw 30x40 c.rdza raw
    expect 1 ridgez add --image-only --raw 40x30 c.rdza raw

    ridgez pack --strip d.rdza grey.pgm
    expect 0 ridgez diff --quick --strip d.rdza
    touch -r grey.pgm stamp
    grey_ridges 2 >grey.pgm
    touch -r stamp grey.pgm
    expect 1 ridgez add --strip d.rdza grey.pgm
}

# make_damaged PARITY: in chain.rdza a reference is damaged, and in chunk.rdza a chunk.
make_damaged() {
    make_folder
    ridgez pack --level fast --parity "$1" chain.rdza in
    cp chain.rdza chunk.rdza
    spoil chain.rdza "$(a_reference chain.rdza)" 60
    spoil chunk.rdza in/numbers -50000
}

damage_is_still_healed() {
    make_damaged 0
    for archive in chain.rdza chunk.rdza; do
        expect 1 ridgez diff --quick $archive
        said lost
        expect 0 ridgez add $archive in
        said 'stored anew'
        expect 0 ridgez test $archive
    done
}

an_entry_that_was_mended_is_not_sound() {
    make_damaged 50
    for archive in chain.rdza chunk.rdza; do
        expect 0 ridgez diff --quick $archive
        said 'in spite of'
    done
}

old_entries_are_decoded_as_before() {
    cp "$GOLDEN/v2/collection.rdza" a.rdza
    chmod u+w a.rdza
    ridgez unpack -q a.rdza
    expect 0 ridgez add a.rdza in
    expect 1 ridgez add $UNDECODED a.rdza in
    expect 0 ridgez diff --quick a.rdza
    change_in_secret in/moved2.pbm
    expect 1 ridgez diff --quick a.rdza
    printed '^changed: in/moved2.pbm$'
}

# A sum that this release computed otherwise would cost a decoding, and so fail under the limit.
the_golden_sums_still_match() {
    ridgez unpack -q "$GOLDEN/v3/sums.rdza"
    expect 0 ridgez diff -q $UNDECODED --quick --exclude stripped "$GOLDEN/v3/sums.rdza"
}

# foretells STATUS COMMAND ARGUMENT...: a dry run on a.rdza changes nothing, and has the status and
# the messages of the real run that follows. Its own output is left in `foretold`.
foretells() {
    wanted=$1 verb=$2
    shift 2
    cp a.rdza before
    expect "$wanted" ridgez "$verb" -j1 --dry-run a.rdza "$@"
    same a.rdza before
    cp "$OUT" foretold
    cp "$ERR" warned
    expect "$wanted" ridgez "$verb" -j1 a.rdza "$@"
    equal "$(cat warned)" "$(cat "$ERR")"
}

a_dry_add_says_what_would_happen() {
    make_folder
    ridgez pack --level fast a.rdza in
    foretells 0 add in
    equal "$(cat foretold)" ''

    ridges 40 40 >in/new.pbm
    printf 'P4\n40 40\nshort' >in/cut.pbm
    echo >>in/numbers
    foretells 1 add in
    equal "$(cat foretold)" "$(printf 'would store: in/%s\n' cut.pbm new.pbm)"
    said 'cut.pbm: .*kept as bytes'
    foretells 0 add -f in
    equal "$(cat foretold)" 'would replace: in/numbers'

    cp in/cut.pbm cut.pbm
    foretells 1 add --strip cut.pbm missing
    { echo P2 96 96 255 200 201 && yes 202 | head -n 9214; } >blank.pgm
    foretells 1 add --binarize blank.pgm
}

a_dry_remove_says_what_would_happen() {
    make_folder
    mkdir in/one in/two
    echo a >in/one/a
    echo b >in/two/b
    ridgez pack --level fast a.rdza in
    foretells 1 remove in/one/a nothing
    equal "$(cat foretold)" ''
    ln a.rdza hard.rdza
    foretells 0 remove in/moved1.pbm in/one/a in/two
    equal "$(cat foretold)" "$(printf 'would remove: in/%s\n' moved1.pbm one/a two/ two/b)"
    said 'twin.pbm: stays'
    said 'in/one/: the folder stays'
    said 'hard links'
}

a_dry_run_foresees_damage() {
    make_folder
    ridgez pack --level fast --parity 0 a.rdza in
    reference=$(a_reference a.rdza)
    spoil a.rdza "$reference" 60
    cp a.rdza damaged
    foretells 1 remove in/grey.pgm
    foretells 0 remove --repair in/grey.pgm
    cp damaged a.rdza
    foretells 0 add "$reference"
    said 'restored by another copy'
}

a_dry_run_touches_nothing() {
    need jq
    make_folder
    mkdir kept
    ridgez pack --level fast kept/a.rdza in/grey.pgm
    chmod 600 in/text.pbm
    # These stand for what a killed writer leaves, which a real run would clear away.
    echo unfinished >>kept/a.rdza
    echo draft >kept/.ridgez-6d162760.tmp
    stat -c '%n %a %s %y' kept/*.rdza kept/.ridgez-* >before
    expect 0 ridgez add --dry-run --json kept/a.rdza in
    json '.ok and .dry_run and (.committed | not) and .total.stored == 7'
    said 'could then be read only by its owner'
    expect 0 ridgez remove --dry-run kept/a.rdza in/grey.pgm
    equal "$(stat -c '%n %a %s %y' kept/*.rdza kept/.ridgez-*)" "$(cat before)"
    ridgez add kept/a.rdza in/grey.pgm
    absent kept/.ridgez-6d162760.tmp
}

run_tests unchanged_files_are_not_decoded sums_outlast_copies_and_recoding \
    a_change_that_keeps_size_and_time_is_found the_sum_of_an_image_covers_the_options \
    damage_is_still_healed an_entry_that_was_mended_is_not_sound \
    old_entries_are_decoded_as_before the_golden_sums_still_match \
    a_dry_add_says_what_would_happen a_dry_remove_says_what_would_happen \
    a_dry_run_foresees_damage a_dry_run_touches_nothing
