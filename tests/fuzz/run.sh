#!/bin/sh
# Usage: tests/fuzz/run.sh [SECONDS [TARGET...]]
# Fuzzes each target for so much CPU time, with clang's libFuzzer under ASan and UBSan.
# build-fuzz/TARGET keeps its inputs for the next run, its log, and any input that fails. Once the
# fault is fixed, that input belongs in tests/fuzz/corpus.
set -eu
cd "$(dirname "$0")/../.."
top=$PWD
export FUZZ_SECONDS="${1:-600}"
if [ $# -gt 1 ]; then shift; else set -- image wsq wsq_codec ansi_nist iso_19794 manifest archive stream grey model pieces recipe; fi

[ -x configure ] || autoreconf --install
mkdir -p build-fuzz
cd build-fuzz
# These are long loops with no branches worth finding, and counters would slow them many times.
printf 'src:*/%s.c\n' bilevel/net/net bilevel/adapt/curve bilevel/model/engine bilevel/kernel/c \
    bilevel/pixels learn/curves 'grey/kernel_*' learn/network >uncounted.txt
# This file has branches worth finding, but it loops over all 65536 values of a deep page. Tracing
# its comparisons would take half of the grey target's time.
echo 'codec/grey/ranks.lo: CFLAGS += -fno-sanitize=fuzzer-no-link' \
    '-fsanitize-coverage=inline-8bit-counters,pc-table' >untraced.mk
[ -f Makefile ] || ../configure --quiet --disable-shared CC="${CC:-clang}" \
    CPPFLAGS=-DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION \
    CFLAGS="-O2 -g1 -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all \
        -fsanitize-coverage-ignorelist=$PWD/uncounted.txt"
make -s -f Makefile -f untraced.mk fuzzer >/dev/null

# Adding to an archive syncs it, which is slow on a disk.
TMPDIR=$(mktemp -d /dev/shm/ridgez-XXXXXX 2>/dev/null || mktemp -d)
export TMPDIR
trap 'rm -rf "$TMPDIR"' EXIT
trap 'exit 1' HUP INT TERM

for target; do
    mkdir -p "$target/inputs"
    (cd "$target" && FUZZ_TARGET=$target ../fuzzer -close_fd_mask=2 -print_final_stats=1 \
        -entropic_scale_per_exec_time=1 -timeout=30 -rss_limit_mb=1024 -malloc_limit_mb=64 \
        inputs "$top/tests/fuzz/corpus/$target" >log.txt 2>&1) || {
        tail -n 60 "$target/log.txt"
        exit 1
    }
    awk -v target="$target" '$3 == "cov:" { edges = $4 } /executed_units/ { runs = $2 }
        END { print target ": " runs " runs reached " edges " edges, and none failed" }' \
        "$target/log.txt"
done
