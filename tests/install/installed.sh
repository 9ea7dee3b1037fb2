#!/bin/sh
# What `make install` left, as its users meet it. `make installcheck` runs this.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"

: "${CC:?}" "${bindir:?}" "${libdir:?}" "${mandir:?}" "${completiondir:?}" "${PKG_CONFIG_PATH:?}"
: "${PYTHON:?}" "${pythondir=}"
PATH=$bindir:$PATH

# example_in SECTION: prints the first example in that section of ridgez(3).
example_in() {
    sed "1,/^\.SH $1/d" "$mandir/man3/ridgez.3" |
        sed -e '1,/^\.EX/d' -e '/^\.EE/,$d' -e 's/\\-/-/g' -e 's/\\e/\\/g'
}

# example_works OPTION...: builds the example of ridgez(3), and runs it.
example_works() {
    example_in EXAMPLES >rings.c
    # shellcheck disable=SC2046,SC2086 # lists of words
    expect 0 $CC -std=c99 -Wall -Wextra -pedantic -Werror -o rings rings.c \
        $(pkg-config --cflags ridgez) "$@"
    expect 0 env LD_LIBRARY_PATH="$libdir" ./rings
    printed "^ridgez $(pkg-config --modversion ridgez): 2048 bytes to [0-9]{2,3} and back$"
}

shared_library_works() {
    [ -e "$libdir/libridgez.so" ] || skip 'no shared library was built'
    # shellcheck disable=SC2046
    example_works $(pkg-config --libs ridgez)
    expect 0 nm -Du rings
    printed ridgez_compress
}

static_library_works() {
    [ -e "$libdir/libridgez.a" ] || skip 'no static library was built'
    # shellcheck disable=SC2046
    example_works -static $(pkg-config --static --libs ridgez)
}

the_python_example_works() {
    [ -d "$pythondir/ridgez" ] || skip 'the Python module was not installed'
    "$PYTHON" -c 'import numpy' || skip 'Python lacks NumPy'
    example_in PYTHON >example.py
    cp "$SOURCE_DIR"/corpus/prints/101_[12].png .
    expect 0 env PYTHONPATH="$pythondir" "$PYTHON" -B example.py
    printed '^0\.[0-9]+ 0\.0[0-9]+$'
}

# The program is built once more, from its own folders, the plumbing of lib/sys, and what is
# installed.
the_program_is_a_client() {
    [ -e "$libdir/libridgez.so" ] || skip 'no shared library was built'
    mkdir tools lib
    cp -R "$SOURCE_DIR/lib/sys" lib
    cp -R "$SOURCE_DIR/tools/ridgez" "$SOURCE_DIR/tools/common" tools
    # shellcheck disable=SC2046,SC2086 # lists of words
    expect 0 $CC -std=gnu11 -Werror=implicit -include "$BUILD_DIR/config.h" -I. -o client \
        $(find tools lib -name '*.c') $(pkg-config --cflags --libs ridgez) -lm -pthread
    expect 0 env LD_LIBRARY_PATH="$libdir" ./client --version
}

the_prototypes_agree_with_the_headers() {
    sed -e '/^\.SH EXAMPLES/,$d' "$mandir/man3/ridgez.3" | sed -n '/^\.nf/,/^\.fi/p' |
        sed -e 's/^\.B //' -e '/^\./d' -e 's/\\f.//g' >synopsis.c
    grep -q ridgez_version synopsis.c
    # shellcheck disable=SC2046,SC2086 # lists of words
    expect 0 $CC -Werror -c synopsis.c $(pkg-config --cflags ridgez)
}

exports_are_what_the_headers_declare() {
    [ -e "$libdir/libridgez.so" ] || skip 'no shared library was built'
    exported=$(nm -D --defined-only "$libdir/libridgez.so" | awk '{ print $3 }' | sort)
    declared=$(cat "$(pkg-config --variable=includedir ridgez)"/ridgez*.h |
        grep -E '^[a-z]' | grep -Ev '^(static|typedef)' | grep -Eo 'ridgez_[a-z0-9_]+\(' | tr -d '(' | sort -u)
    equal "$exported" "$declared"
}

programs_work() {
    equal "$(command -v ridgez)" "$bindir/ridgez"
    expect 0 ridgez-lab synth --fingers 1 --impressions 2 --size 120 --out-dir prints
    for level in fast default best; do
        expect 0 ridgez compress -f --level $level --given prints/101_2.png -o a.rdz prints/101_1.png
        expect 0 ridgez decompress -c --given prints/101_2.png a.rdz
        same "$OUT" prints/101_1.png
    done
    expect 0 ridgez pack a.rdza prints
    expect 0 ridgez unpack --out-dir out a.rdza
    diff -r prints out/prints
}

every_page_is_installed() {
    for page in "$SOURCE_DIR"/man/*.[1-9]; do same "$page" "$mandir/man${page##*.}/${page##*/}"; done
}

completion_loads_by_either_name() {
    need bash
    for program in ridgez ridgez-lab; do
        expect 0 bash -c ". '$completiondir/$program.bash' && complete -p $program"
        printed _ridgez
    done
}

run_tests shared_library_works static_library_works the_python_example_works \
    the_program_is_a_client the_prototypes_agree_with_the_headers \
    exports_are_what_the_headers_declare programs_work every_page_is_installed \
    completion_loads_by_either_name
