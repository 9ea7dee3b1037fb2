#!/bin/sh
# Archives whose prints are coded against each other.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"

# Three fingers of three impressions. The names tell the finger to the test, at their end, while
# no neighbours in the listing are mates.
ridgez-lab synth --fingers 3 --impressions 3 --size 208x240 --noise 0.1 --format pbm \
    --out-dir "$scratch/synth" || exit 99
mkdir "$scratch/in"
for file in "$scratch"/synth/*; do
    name=$(basename "$file" .pbm)
    mv "$file" "$scratch/in/${name#*_}-${name%_*}"
done
(cd "$scratch" && ridgez pack -j1 whole.rdza in) || exit 1

LINKED='[.entries[] | select(.reference)]'
SAME_FINGER='all(.name[-3:] == .reference[-3:] and (.copy | not))'

mates_are_found_by_content() {
    need jq
    expect 0 ridgez list --json ../whole.rdza
    json "$LINKED | length == 6 and $SAME_FINGER"
    ridgez unpack ../whole.rdza
    diff -r in ../in
    ridgez compress --out-dir single in/*
    [ "$(size_of ../whole.rdza)" -lt "$(cat single/* | wc -c)" ] || fail 'no smaller than streams'
}

threads_change_nothing() {
    (cd .. && ridgez pack -j4 threads_change_nothing/a.rdza in)
    same a.rdza ../whole.rdza
}

add_refers_to_what_is_there() {
    need jq
    cp -R ../in .
    ridgez pack a.rdza in/1-*
    cp a.rdza before
    ridgez add a.rdza in/2-*
    cmp -i 28 -n $(($(size_of before) - 28)) before a.rdza
    expect 0 ridgez list --json a.rdza
    json "$LINKED | length == 3 and $SAME_FINGER"
    # A replaced entry still serves those that refer to it.
    ridges 20 20 >in/1-101
    ridgez add -f a.rdza in/1-101
    ridgez unpack --out-dir out a.rdza
    diff -r -x '3-*' in out/in
}

damage_takes_only_the_mates() {
    need jq
    cp ../whole.rdza a.rdza
    root=$(ridgez list --json a.rdza | jq -r '[.entries[] | select(.depth == 0)][1].name')
    flip_bit a.rdza $(($(grep -abo "$root" a.rdza | head -n 1 | cut -d: -f1) + 100))
    expect 1 ridgez test a.rdza
    said "$root: lost: the entry is damaged"
    equal "$(grep -c -e "-${root#*-}: lost" "$ERR") $(wc -l <"$ERR")" '3 3'
    expect 1 ridgez unpack a.rdza
    diff -r -x "*-${root#*-}" ../in in
}

the_level_reaches_every_stream() {
    need jq
    cp "$SOURCE_DIR"/tests/golden/images/moved[123].pbm .
    cp moved1.pbm same.pbm
    for level in fast default best; do
        ridgez pack -f --level $level a.rdza moved[12].pbm same.pbm
        ridgez add --level $level a.rdza moved3.pbm
        expect 0 ridgez list --json a.rdza
        json "$LINKED | length == 3"
        json ".entries | length == 4 and all(.level == \"$level\")"
    done
}

run_tests mates_are_found_by_content threads_change_nothing add_refers_to_what_is_there \
    damage_takes_only_the_mates the_level_reaches_every_stream
