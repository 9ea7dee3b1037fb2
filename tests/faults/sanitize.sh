#!/bin/sh
# Builds in build-SANITIZER/ and runs tests there. `address` includes undefined behaviour and leaks.
#
#     tests/faults/sanitize.sh address|thread [TEST...]
#
# A TEST is named as in the Makefile. Without one, all that can run do.
set -eu
cd "$(dirname "$0")/../.."
case ${1:-} in
address) flags='-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all' ;;
thread) flags=-fsanitize=thread ;;
*) echo "usage: $0 address|thread [TEST...]" >&2 && exit 2 ;;
esac
sanitizer=$1
shift
RIDGEZ_BUILD=build-$sanitizer
. tools/setup.sh
build --disable-shared CFLAGS="-O1 -g1 $flags"
cd "$BUILD"

# Reports go to files, since a test may expect a failure, and Criterion passes a test that leaks.
rm -f report.*
options="exitcode=99:log_path='$PWD/report'"
export ASAN_OPTIONS="$options" UBSAN_OPTIONS="$options:print_stacktrace=1"
export TSAN_OPTIONS="$options:atexit_sleep_ms=0"

# Criterion cannot start under ThreadSanitizer, nor can the sweep's own allocators.
if [ "$sanitizer" = thread ]; then
    set -- check_PROGRAMS= check_LTLIBRARIES= SWEEP_TESTS= ${1:+"TESTS=$*"}
else
    set -- ${1:+"TESTS=$*"}
fi
status=0
make -s -j"$CORES" check VERBOSE=1 "$@" || status=1
for report in report.*; do
    [ ! -e "$report" ] || { cat "$report" && status=1; }
done
exit $status
