# shellcheck shell=sh
# Support for tests of the commands. A script sources this, defines a function for each test, and
# ends with `run_tests NAME...`. Each test runs under `set -e`, in an empty folder of its own.
#
# To run a script by hand, from the build folder: sh ../tests/tools/SCRIPT.sh [NAME...]

BUILD_DIR=${BUILD_DIR:-$PWD}
SOURCE_DIR=$(cd "$(dirname "$0")" && until [ -f configure.ac ]; do cd ..; done && pwd)
PATH=$BUILD_DIR:$PATH
LC_ALL=C
export SOURCE_DIR LC_ALL
chosen_tests=$*

scratch=$(mktemp -d) || exit 99
trap 'chmod -R u+rwx "$scratch"; rm -rf "$scratch"' EXIT
trap 'exit 99' HUP INT TERM
# What the last `expect` printed.
OUT=$scratch/stdout
ERR=$scratch/stderr

fail() {
    printf 'failed: %s\n' "$*" >&2
    exit 1
}

skip() {
    printf 'skipped: %s\n' "$*" >&2
    exit 77
}

# need PROGRAM...: skips the test unless they are installed.
need() {
    for program; do
        command -v "$program" >/dev/null || skip "$program is not installed"
    done
}

# has_feature NAME: whether config.h has HAVE_NAME. built_with skips the test if not.
has_feature() {
    grep -q "define HAVE_$1 1" "$BUILD_DIR/config.h"
}

built_with() {
    has_feature "$1" || skip "built without $1"
}

need_strace() {
    need strace
    strace -o /dev/null true || skip 'strace may not trace here'
    # LeakSanitizer cannot work in a process that is traced.
    export ASAN_OPTIONS="${ASAN_OPTIONS:-}:detect_leaks=0"
}

# expect STATUS COMMAND...: runs it, keeping its output in $OUT and $ERR.
expect() {
    expected=$1 status=0
    shift
    "$@" >"$OUT" 2>"$ERR" || status=$?
    [ "$status" = "$expected" ] || fail "$* gave $status, not $expected: $(cat "$ERR")"
}

# said PATTERN and printed PATTERN: the last command's stderr, or stdout, matches (grep -E).
said() {
    grep -Eq -e "$1" "$ERR" || fail "no '$1' in stderr: $(cat "$ERR")"
}

printed() {
    grep -Eq -e "$1" "$OUT" || fail "no '$1' in stdout: $(cat "$OUT")"
}

# json FILTER: the filter is true of the last command's output. Call `need jq` first.
json() {
    [ "$(jq "$1" "$OUT")" = true ] || fail "not $1: $(cat "$OUT")"
}

equal() {
    [ "$1" = "$2" ] || fail "'$1' is not '$2'"
}

same() {
    cmp -s -- "$1" "$2" || fail "$1 and $2 differ"
}

absent() {
    if [ -e "$1" ] || [ -L "$1" ]; then fail "$1 exists"; fi
}

# only_files NAME...: the working folder holds exactly these files, hidden ones included.
only_files() {
    equal "$(find . ! -type d | sed 's|^\./||' | sort)" "$(printf '%s\n' "$@" | sort)"
}

# commands_of PROGRAM: those that this build has.
commands_of() {
    "$1" --help | sed -n 's/^  \([a-z][a-z]*\)  .*/\1/p' |
        if has_feature OPENBLAS; then cat; else grep -Evx 'train|study'; fi
}

size_of() {
    wc -c <"$1" | tr -d ' '
}

# flip_bit FILE OFFSET: changes the lowest bit of one byte, in place.
flip_bit() {
    byte=$(od -An -tu1 -j "$2" -N1 "$1")
    printf '%b' "\\0$(printf %o $((byte ^ 1)))" | dd of="$1" bs=1 seek="$2" conv=notrunc 2>/dev/null
}

# ridges WIDTH HEIGHT [SEED]: prints a raw PBM of curved stripes, as ridgez would write it.
ridges() {
    printf 'P4\n%d %d\n' "$1" "$2"
    printf '%b' "$(awk -v w="$1" -v h="$2" -v seed="${3:-0}" 'BEGIN {
        for (y = 0; y < h; y++)
            for (x = 0; x < w + (8 - w % 8) % 8; x++) {
                radius = sqrt((x - w / 2 - 5 * seed) ^ 2 + (y - h / 3) ^ 2)
                byte = byte * 2 + (x < w && sin(0.7 * radius + 2 * sin(x / 17 + seed)) > 0)
                if (x % 8 == 7) { printf "\\0%o", byte; byte = 0 }
            }
    }')"
}

# grey_ridges SHIFT: prints a plain PGM of rings.
grey_ridges() {
    awk -v seed="$1" 'BEGIN {
        print "P2 96 96 255"
        for (i = 0; i < 96 * 96; i++)
            print int(128 + 100 * sin(0.7 * sqrt((i % 96 - 40 - seed) ^ 2 + (i / 96 - 30) ^ 2)))
    }'
}

# on_terminal 'COMMAND LINE': runs it with a terminal for its output. Call `need script` first.
on_terminal() {
    SHELL=/bin/sh script -qec "$1" /dev/null </dev/null
}

# with_file_limit BLOCKS COMMAND...: a file cannot grow past BLOCKS of 512 bytes, as on a full disk.
with_file_limit() {
    (ulimit -f "$1" && shift && exec "$@")
}

run_tests() {
    failures=0 passes=0
    for name in ${chosen_tests:-$*}; do
        mkdir "$scratch/$name"
        (
            set -e
            cd "$scratch/$name"
            "$name"
        )
        case $? in
        0) echo "PASS $name" && passes=$((passes + 1)) ;;
        77) echo "SKIP $name" ;;
        *) echo "FAIL $name" && failures=$((failures + 1)) ;;
        esac
    done
    [ "$failures" = 0 ] || exit 1
    [ "$passes" != 0 ] || exit 77
}
