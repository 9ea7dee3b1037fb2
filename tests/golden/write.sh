#!/bin/sh
# Writes the golden files that are missing; `make golden` runs it. `make golden-anew` removes them
# first, which is only for a format that no release has carried: they stand for users' files.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"
. "$SOURCE_DIR/tests/golden/cases.sh"
set -e

# model NAME OPTION...
model() {
    file=$GOLDEN/v1/$1.rdzm
    shift
    [ -e "$file" ] ||
        ridgez-lab train -q -o "$file" "$@" --hold-out 103 "$SOURCE_DIR"/corpus/prints/10[1-3]_[12].png
}

# wild NAME SHAPE HIDDEN: see wild.awk. The trailer of gzip has the CRC, low byte first.
wild() {
    [ ! -e "$GOLDEN/v1/$1.rdzm" ] || return 0
    body=$(awk -v shape="$2" -v hidden="$3" -f "$GOLDEN/wild.awk")
    crc=$(printf %b "$body" | gzip | tail -c 8 | od -An -to1 -N4 |
        awk '{ print "\\0" $4 "\\0" $3 "\\0" $2 "\\0" $1 }')
    printf %b "$body$crc" >"$GOLDEN/v1/$1.rdzm"
}

# Tiny, and between them with every option of a model's shape.
models() {
    set -- --steps 150 --batch 1024 --rate 0.02
    model step1 "$@" --level fast --step 1 --rows 1 --radius 3 --hidden 16
    model step2 "$@" --level best --step 2 --rows 5 --radius 6 --hidden 24,16,8
    model step4 "$@" --step 4 --rows 6 --radius 5 --hidden 32,16
    model channel "$@" --step 2 --rows 4 --radius 4 --hidden 32,16 --channel --window 3,2,2
    model lut --brief --kind lut --context 12
    model lr --brief --kind lr --context 24 --omap
    model nn --brief --kind nn --context 12
    model nn_channel --brief --kind nn --context 12 --channel --match-area 24
    wild wild_deep '4 15 10 0 0 0 0 44 255 255 255' '16 12 24 64'
    wild wild_flat '1 1 1 0 0 0 0 16 255 1 0' ''
    wild wild_channel '2 2 11 7 7 7 7 26 0 255 0' '17 33'
}

stream() {
    file=$1 image=$2
    shift 2
    [ -e "$file" ] || "$BUILD_DIR/tests/golden/check" "$file" "$image" --write "$@"
}

# entry NAME: a file to pack, which is the image of its base name.
entry() {
    mkdir -p "$(dirname "$1")"
    cp "$GOLDEN/images/${1##*/}" "$1"
    chmod 644 "$1"
    touch -d 2020-02-20T20:20:20Z "$1"
}

# References and copies, within a part and to an earlier one, and a part at each level. The moved
# images are crops of one print, so that a reference pays under any channel model.
parts() {
    for file in moved1.pbm moved2.pbm moved3.pbm moved4.pbm pages.pgm copy/moved1.pbm \
        copy/moved3.pbm; do entry $file; done
    touch -d 1969-07-20T20:17:40.123456789Z pages.pgm
    chmod 755 pages.pgm
    ridgez pack --level fast "$1" moved1.pbm moved2.pbm copy/moved1.pbm
    ridgez add "$1" moved3.pbm pages.pgm
    ridgez add --level best "$1" moved4.pbm copy/moved3.pbm
}

# More entries than a block of the index holds, and one that a later entry replaces.
index() {
    for number in $(seq 130); do entry "many/$number/dot.pbm"; done
    cp "$GOLDEN/images/narrow.pbm" many/7/dot.pbm
    ridgez pack "$1" many
    entry many/7/dot.pbm
    ridgez add -f "$1" many/7
}

mkdir -p "$GOLDEN/v1"
cd "$GOLDEN/v1"
[ -e weights.cksum ] || weight_checksums >weights.cksum
models >/dev/null
each_stream stream
cd "$scratch"
for archive in parts index; do
    [ -e "$GOLDEN/v1/$archive.rdza" ] || $archive "$GOLDEN/v1/$archive.rdza"
done
