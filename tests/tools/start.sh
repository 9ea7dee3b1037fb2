#!/bin/sh
# What the command loads when it starts.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"

only_a_tiff_needs_libtiff() {
    soname=$(sed -n 's/^#define TIFF_SONAME "\(.*\)"/\1/p' "$BUILD_DIR/config.h")
    [ -n "$soname" ] || skip 'this build has no shared libtiff'
    ridges 20 20 >a.pbm
    expect 0 ridgez binarize -o a.tif a.pbm
    : >"$soname"
    export LD_LIBRARY_PATH="$PWD${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
    expect 0 ridgez compress a.pbm
    expect 1 ridgez compress --image-only a.tif
    said "a.tif: cannot load libtiff: .*$soname"
    expect 1 ridgez decompress -o b.tif a.pbm.rdz
    said "b.tif: .*cannot load libtiff"
    only_files a.pbm a.pbm.rdz a.tif "$soname"
}

the_jpeg_libraries_are_loaded_when_needed() {
    need pamtojpeg2k
    ridges 20 20 >a.pbm
    printf '\377\330\377\340' >JPEG
    grey_ridges 0 | pamtojpeg2k >JPEG2000 # a sound one, since its structure is checked first
    export LD_LIBRARY_PATH="$PWD${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
    for format in JPEG JPEG2000; do
        soname=$(sed -n "s/^#define ${format}_SONAME \"\(.*\)\"/\1/p" "$BUILD_DIR/config.h")
        [ -n "$soname" ] || skip "this build has no shared library for $format"
        : >"$soname"
        expect 0 ridgez convert -f a.pbm
        expect 1 ridgez convert $format
        said "cannot load .*$soname"
    done
}

run_tests only_a_tiff_needs_libtiff the_jpeg_libraries_are_loaded_when_needed
