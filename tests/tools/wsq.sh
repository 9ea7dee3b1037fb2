#!/bin/sh
# WSQ files, and records that hold them, through the commands.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"

IMAGES=$SOURCE_DIR/tests/golden/images
FILES='print.wsq only_wsq.an2 wsq_and_raw.an2'

take_files() {
    mkdir in
    for file in $FILES; do cp "$IMAGES/$file" in; done
}

a_wsq_shrinks_and_comes_back() {
    need jq
    cp "$IMAGES/print.wsq" .
    expect 0 ridgez compress -v --level fast print.wsq
    said 'bit/pixel'
    [ "$(size_of print.wsq.rdz)" -lt $(($(size_of print.wsq) * 85 / 100)) ] || fail 'it is too large'
    expect 0 ridgez test print.wsq.rdz
    ridgez decompress -c print.wsq.rdz | same - print.wsq
    expect 0 ridgez info print.wsq.rdz
    printed 'WSQ +1 image of 25650 pixels, recompressed'
    printed 'level +fast'
    expect 0 ridgez info --json print.wsq.rdz
    json '.files[0] | [.content, .pages, .wsq_images, .wsq_pixels] == ["bytes", 0, 1, 25650]'
}

a_stream_converts_as_its_file_does() {
    take_files
    for file in $FILES; do
        ridgez compress --level fast "in/$file"
        ridgez decompress -q --format pgm -c "in/$file.rdz" >found
        ridgez convert -q --format pgm --out-dir "$file" "in/$file"
        equal "$(grep -av '^#' found | cksum)" "$(cat "$file"/* | grep -av '^#' | cksum)"
    done
}

the_limit_on_pixels_holds() {
    cp "$IMAGES/print.wsq" .
    ridgez compress --level fast print.wsq
    expect 1 ridgez decompress --max-pixels 25649 -c print.wsq.rdz
    said '25650 pixels are over the size limit'
    expect 0 ridgez compress -f --max-pixels 25649 print.wsq
    said 'kept as bytes, since it goes over the limit'
    ridgez decompress --max-pixels 25649 -c print.wsq.rdz | same - print.wsq
}

a_damaged_wsq_is_kept() {
    head -c 2000 "$IMAGES/print.wsq" >cut.wsq
    expect 0 ridgez compress cut.wsq
    said 'looks damaged: the file is truncated'
    ridgez decompress -c cut.wsq.rdz | same - cut.wsq
}

an_archive_recompresses_them() {
    need jq
    take_files
    cp in/wsq_and_raw.an2 in/x.an2
    ridgez pack --level fast a.rdza in
    expect 0 ridgez list --json a.rdza
    json '.entries | map([.content, .wsq_images, .copy, .level]) == [["bytes", 3, false, "fast"],
        ["bytes", 1, false, "fast"], ["file", 2, false, "fast"], ["file", 2, true, "fast"]]'
    json ".entries[1].file_bytes == $(size_of in/print.wsq)"
    expect 0 ridgez list -v a.rdza
    printed 'in/print.wsq \(1 WSQ image\)'
    expect 0 ridgez test a.rdza
    expect 0 ridgez diff a.rdza
    # The copy becomes an image of its own, and keeps its WSQ images.
    ridgez copy a.rdza b.rdza in/print.wsq in/x.an2
    for archive in a b; do
        ridgez unpack --out-dir $archive $archive.rdza
        same $archive/in/print.wsq in/print.wsq
        same $archive/in/x.an2 in/x.an2
    done
    ridgez unpack --format pgm --out-dir converted a.rdza in/print.wsq
    ridgez convert --format pgm -c in/print.wsq | same - converted/in/print.pgm
    flip_bit in/print.wsq 1000
    expect 1 ridgez diff a.rdza
    printed 'in/print.wsq'
}

# The file is larger than a chunk, and one archive keeps it in chunks, as earlier releases do.
equal_files_are_equal_however_they_are_kept() {
    head -c 300000 /dev/zero | cat "$IMAGES/print.wsq" - >a.wsq
    cp a.wsq b.wsq
    ridgez pack -q --max-pixels 100 chunks.rdza a.wsq
    ridgez pack --level fast streams.rdza a.wsq b.wsq
    expect 0 ridgez add streams.rdza a.wsq
    expect 0 ridgez copy streams.rdza chunks.rdza
    expect 0 ridgez remove chunks.rdza a.wsq
    said 'b.wsq.*same pixels as a.wsq'
}

a_wrong_byte_in_an_entry_is_repaired() {
    cp "$IMAGES/print.wsq" .
    ridgez pack --level fast a.rdza print.wsq
    flip_bit a.rdza 1000
    expect 1 ridgez test a.rdza
    expect 0 ridgez copy --repair a.rdza b.rdza
    expect 0 ridgez test b.rdza
    ridgez unpack --out-dir back b.rdza
    same back/print.wsq print.wsq
}

run_tests a_wsq_shrinks_and_comes_back a_stream_converts_as_its_file_does \
    the_limit_on_pixels_holds a_damaged_wsq_is_kept an_archive_recompresses_them \
    equal_files_are_equal_however_they_are_kept a_wrong_byte_in_an_entry_is_repaired
