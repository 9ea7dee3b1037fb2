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
    # What referred to a replaced entry is coded anew.
    ridges 20 20 >in/1-101
    ridgez add -f a.rdza in/1-101
    ridgez unpack --out-dir out a.rdza
    diff -r -x '3-*' in out/in
}

# Each entry in turn goes, or stays behind, whatever its place in its tree.
any_entry_can_be_taken_out() {
    need jq
    expect 0 ridgez list --json ../whole.rdza
    cp "$OUT" whole.json
    for name in in/1-101 in/2-101 in/3-101; do
        cp ../whole.rdza a.rdza
        ridgez remove a.rdza $name
        ridgez copy --exclude $name ../whole.rdza b.rdza
        for archive in a.rdza b.rdza; do
            expect 1 ridgez diff $archive ..
            equal "$(cat "$OUT")" "new: $name"
            expect 0 ridgez list --json $archive
            json "$LINKED | length == 5 and $SAME_FINGER"
            # The other fingers' entries keep their streams.
            filter='[.entries[] | select(.name[-3:] != "101") | [.name, .reference, .depth]]'
            equal "$(jq -c "$filter" "$OUT")" "$(jq -c "$filter" whole.json)"
        done
        rm b.rdza
    done
}

damage_takes_only_the_mates() {
    need jq
    ridgez copy --parity 0 ../whole.rdza a.rdza
    root=$(ridgez list --json a.rdza | jq -r '[.entries[] | select(.depth == 0)][1].name')
    at=$(grep -abo "$root" a.rdza | head -n 1 | cut -d: -f1)
    flip_bit a.rdza $((at + 100))
    expect 0 ridgez unpack --out-dir corrected a.rdza
    diff -r ../in corrected/in
    flip_bit a.rdza $((at + 200))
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

# The root goes, so the entries that hung from it get new references and bring their chains along.
grey_chains_stay_short_after_a_removal() {
    need jq
    ridgez-lab synth --seed 3 --grey --fingers 1 --impressions 10 --size 128x144 --noise 0.05 \
        --format pgm --out-dir in
    ridgez pack --level best a.rdza in
    expect 0 ridgez list --json a.rdza
    ridgez remove a.rdza "$(jq -r '[.entries[] | select(.depth == 1)][0].reference' "$OUT")"
    expect 0 ridgez list --json a.rdza
    json '[.entries[].depth] | max == 2'
    ridgez test a.rdza
}

grey_mates_are_only_for_best() {
    need jq
    ridgez-lab synth --seed 3 --grey --fingers 1 --impressions 3 --size 128x144 --noise 0.05 \
        --format pgm --out-dir in
    ridgez pack a.rdza in
    expect 0 ridgez list --json a.rdza
    json "$LINKED | length == 0"
    ridgez pack --level best b.rdza in/*_[12].pgm
    ridgez add --level best b.rdza in/*_3.pgm
    expect 0 ridgez list --json b.rdza
    json "$LINKED | length == 2"
}

# noise SEED MAXVAL WIDTH HEIGHT [MARGIN [BLOT]]: prints a plain PGM of noise, which no aligner can
# follow. MARGIN is cropped off its left and top, and BLOT is the row of a black square.
noise() {
    awk -v seed="$1" -v maxval="$2" -v width="$3" -v height="$4" -v margin="${5-0}" \
        -v blot="${6--99}" 'BEGIN {
        print "P2", width - margin, height - margin, maxval
        for (y = 0; y < height; y++)
            for (x = 0; x < width; x++) {
                seed = seed * 16807 % 2147483647
                is_blotted = y >= blot && y < blot + 8 && x >= 20 && x < 28
                if (x >= margin && y >= margin)
                    print is_blotted ? 0 : int(seed / 256) % (maxval + 1)
            }
    }'
}

# The names tell the original to the test, at their end.
near_copies_are_found_at_every_level() {
    need jq
    mkdir in
    for maxval in 001 255 999; do
        noise $maxval $maxval 64 56 >in/1-$maxval
        noise $maxval $maxval 64 56 0 30 >in/2-$maxval
        noise $maxval $maxval 64 56 5 >in/3-$maxval
    done
    noise 7 255 64 56 >in/2-odd
    for level in fast default best; do
        ridgez pack -f -j1 --level $level a.rdza in
        ridgez pack -f -j4 --level $level b.rdza in
        same a.rdza b.rdza
        ridgez diff a.rdza
        expect 0 ridgez list --json a.rdza
        json "$LINKED | length == 6 and $SAME_FINGER"
        ridgez pack -f --level $level --no-references alone.rdza in
        [ "$(size_of a.rdza)" -lt $(($(size_of alone.rdza) * 6 / 10)) ] ||
            fail "$level saves little"
    done
}

# A large entry uses up what `add` may decode of the latest ones, so only names lead further back.
add_finds_the_original_of_a_near_copy() {
    need jq
    mkdir altered real
    for number in 1 2 3 5; do
        noise $number 255 64 56 >real/$number.pgm
    done
    noise 4 255 512 505 >real/4.pgm
    ridgez pack --level fast a.rdza real
    noise 2 255 64 56 0 30 >altered/2_blot.pgm
    noise 3 255 64 56 0 30 >altered/unnamed.pgm
    noise 5 255 64 56 0 30 >altered/unnamed-latest.pgm
    ridgez add --level fast a.rdza altered
    ridgez diff a.rdza
    expect 0 ridgez list --json a.rdza
    json "$LINKED | map(.reference) | sort == [\"real/2.pgm\", \"real/5.pgm\"]"
}

run_tests mates_are_found_by_content threads_change_nothing add_refers_to_what_is_there \
    any_entry_can_be_taken_out damage_takes_only_the_mates the_level_reaches_every_stream \
    grey_chains_stay_short_after_a_removal grey_mates_are_only_for_best \
    near_copies_are_found_at_every_level add_finds_the_original_of_a_near_copy
