#!/bin/sh
# What `make install` left, as its users meet it. `make installcheck` runs this.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"

: "${CC:?}" "${bindir:?}" "${libdir:?}" "${PKG_CONFIG_PATH:?}"

# link_user OPTION...
link_user() {
    # shellcheck disable=SC2046,SC2086 # lists of words
    expect 0 $CC -std=c99 -Wall -Wextra -pedantic -Werror -o user \
        "$SOURCE_DIR/tests/install/user.c" $(pkg-config --cflags ridgez) "$@"
}

shared_library_works() {
    [ -e "$libdir/libridgez.so" ] || skip 'no shared library was built'
    # shellcheck disable=SC2046
    link_user $(pkg-config --libs ridgez)
    expect 0 nm -Du user
    printed ridgez_compress
    expect 0 env LD_LIBRARY_PATH="$libdir" ./user
    equal "$(cat "$OUT")" "$(pkg-config --modversion ridgez)"
}

static_library_works() {
    [ -e "$libdir/libridgez.a" ] || skip 'no static library was built'
    # shellcheck disable=SC2046
    link_user -static $(pkg-config --static --libs ridgez)
    expect 0 ./user
    equal "$(cat "$OUT")" "$(pkg-config --modversion ridgez)"
}

exports_are_what_the_headers_declare() {
    [ -e "$libdir/libridgez.so" ] || skip 'no shared library was built'
    exported=$(nm -D --defined-only "$libdir/libridgez.so" | awk '{ print $3 }' | sort)
    declared=$(cat "$(pkg-config --variable=includedir ridgez)"/ridgez*.h |
        grep -Eo 'ridgez_[a-z0-9_]+\(' | tr -d '(' | sort -u)
    equal "$exported" "$declared"
}

programs_work() {
    expect 0 "$bindir/ridgez-lab" synth --fingers 1 --impressions 1 --format pbm --out-dir .
    expect 0 "$bindir/ridgez" compress 101_1.pbm
    expect 0 "$bindir/ridgez" decompress -o back.pbm 101_1.pbm.rdz
    same 101_1.pbm back.pbm
}

run_tests shared_library_works static_library_works exports_are_what_the_headers_declare \
    programs_work
