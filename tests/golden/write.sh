#!/bin/sh
# Writes the streams of streams.txt and the archives that are missing; `make golden` runs it. Those of a released
# format stand for users' files, and are never written again.
#
# The model files in v1/ are tiny, and between them have every option of a model's shape. The wild
# ones have random weights over their whole range.
#
# Only release 0.2.0 can write v2/sensor.rdza, v2/deflated_prints.rdza, v2/*_grey_given.rdz,
# the grey streams of v2/ at fast and default, and the streams of border.bmp and tinted.bmp in v2/.
# Only v3/sums.rdza has source sums.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"
. "$SOURCE_DIR/tests/golden/cases.sh"
set -e

stream() {
    file=$1 image=$2
    shift 2
    mkdir -p "${file%/*}"
    [ -e "$file" ] || "$BUILD_DIR/tests/golden/check" "$file" "$image" --write "$@"
}

each_stream stream

# entry NAME: a file to pack, which is the golden image or file of its base name.
entry() {
    mkdir -p "$(dirname "$1")"
    cp "$GOLDEN/images/${1##*/}" "$1"
}

# stamp: gives all in the working folder the same permissions and time on any system.
stamp() {
    chmod -R u=rwX,go=rX .
    find . -exec touch -d 2020-02-20T20:20:20Z {} +
}

# Each kind of entry and each flag but that of a pattern, in two parts. The moved images are crops
# of one print, so that a reference pays under any channel model. `zeros` has chunks, and no file
# among the golden ones.
collection() {
    for file in in/moved1.pbm in/moved2.pbm in/text.pbm in/notes.txt in/private/moved1.pbm \
        copy/text.pbm later/moved3.pbm; do entry $file; done
    mkdir in/empty
    head -c 600000 /dev/zero >in/zeros
    stamp
    chmod 700 in/private
    ridgez pack --level fast a.rdza in copy
    ridgez add --image-only a.rdza later
    cp a.rdza "$1"
}

# What version 3 adds: a link, and a folder's special bits. The link's target is a golden image.
links() {
    entry in/small.pbm
    mkdir in/sticky in/setgid
    ln -s small.pbm in/link
    stamp
    touch -h -d 2020-02-20T20:20:20Z in/link
    chmod +t in/sticky
    chmod g+s in/setgid
    ridgez pack --level fast "$1" in
}

# Entries that are streams of bytes, and a record with a page beside its WSQ images, with its copy.
wsq() {
    for file in in/print.wsq in/only_wsq.an2 in/wsq_and_raw.an2 in/copy/wsq_and_raw.an2; do
        entry $file
    done
    stamp
    ridgez pack --level fast "$1" in
}

# Source sums of each kind: of files, of a link, and of images alone with and without their text.
sums() {
    for file in in/moved1.pbm in/moved2.pbm in/text.pbm in/notes.txt in/small.pbm copy/text.pbm \
        image/moved3.pbm stripped/moved4.pbm; do entry $file; done
    head -c 600000 /dev/zero >in/zeros
    ln -s small.pbm in/link
    stamp
    touch -h -d 2020-02-20T20:20:20Z in/link
    ridgez pack --level fast a.rdza in copy
    ridgez add --level fast --image-only a.rdza image
    ridgez add --level fast --strip a.rdza stripped
    cp a.rdza "$1"
}

# Two batches, each with much parity.
parity() {
    for file in in/small.pbm in/notes.txt later/quirks.wsq later/moved1.pbm; do entry $file; done
    stamp
    ridgez pack --level fast --parity 100 "$1" in
    ridgez add --level fast "$1" later
}

# archive VERSION NAME: writes VERSION/NAME.rdza by the function of that name, if it is missing.
archive() {
    mkdir "$scratch/$2"
    [ -e "$GOLDEN/$1/$2.rdza" ] || (cd "$scratch/$2" && "$2" "$GOLDEN/$1/$2.rdza")
}

archive v2 collection
archive v3 links
archive v3 sums
archive v3 wsq
archive v3 parity
