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
    expect 1 ridgez compress a.tif
    said "a.tif: cannot load libtiff: .*$soname"
    expect 1 ridgez decompress -o b.tif a.pbm.rdz
    said "b.tif: .*cannot load libtiff"
    only_files a.pbm a.pbm.rdz a.tif "$soname"
}

run_tests only_a_tiff_needs_libtiff
