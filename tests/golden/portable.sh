#!/bin/sh
# Builds the library with each compiler and for each kind of CPU, and holds every build to the golden
# files. It needs Debian on x86-64; `.ci/run portable` installs the tools and runs it.
# With arguments it makes one build: COMPILER OPTIMIZATION [ARCHITECTURE [KERNELS EMULATOR]]
set -eu
cd "$(dirname "$0")/../.."
TOP=$PWD
WORK=$TOP/build-portable

# The slowest come first, so that the cores end together. GCC's levels ride on the cross builds, and
# the ordinary tests have it at -O2.
builds() {
    cat <<END
aarch64-linux-gnu-gcc -O3 arm64 neon qemu-aarch64
s390x-linux-gnu-gcc -O1 s390x c qemu-s390x
i686-linux-gnu-gcc -O0 i386
clang -O0
clang -O3
END
}

# Debian has no zlib for cross compilers, so each target's own package is unpacked here. Lists of
# our own leave the system's architectures as they are.
fetch_zlib() (
    architectures=$(builds | awk 'NF > 2 { print $3 }')
    set -- -qq -o Dir::State::Lists="$WORK/lists" -o Dir::Cache="$WORK" \
        -o Dir::Cache::pkgcache=lists.bin -o Dir::State::Status=/dev/null \
        -o APT::Sandbox::User="$(id -un)" -o APT::Architecture=s390x \
        -o APT::Architectures="$(echo "$architectures" | paste -sd,)"
    mkdir -p "$WORK/lists/partial"
    cd "$WORK"
    apt-get "$@" update || echo 'Trying with the package lists that came.' >&2
    for architecture in $architectures; do
        apt-get "$@" download "zlib1g-dev:$architecture"
        dpkg-deb -x zlib1g-dev_*_"$architecture".deb zlib.part
    done
    mv zlib.part zlib
)

configure() {
    # The checker reads no PNG, and these two variables stand in for finding libpng.
    "$TOP/configure" --quiet --enable-werror --disable-shared --disable-dependency-tracking \
        --without-tiff PNG_CFLAGS=' ' PNG_LIBS=' ' "$@"
}

# The checker aligns nothing, and the aligner would take half the time of the build.
make_checker() {
    # shellcheck disable=SC2016 # for make to expand
    objects=$(make -s --eval 'objects: ; @echo $(filter-out lib/align/% lib/print/%,$(libcore_la_OBJECTS))' objects)
    make -s libcore_la_OBJECTS="$objects" tests/golden/check tests/golden/prints
}

build_and_check() {
    if [ $# = 2 ]; then
        configure CC="$1" CFLAGS="$2"
    else
        export KERNELS="${4:-}" EMULATOR="${5:-}"
        configure CC="$1" CFLAGS="$2" --host="${1%-gcc}" LDFLAGS=--static \
            ZLIB_CFLAGS="-I$WORK/zlib/usr/include" \
            ZLIB_LIBS="-L$WORK/zlib/usr/lib/$("$1" -print-multiarch) -lz"
    fi &&
        make_checker && sh "$TOP/tests/golden/streams.sh" every_set_of_kernels_agrees &&
        sh "$TOP/tests/golden/prints.sh" the_library_draws_the_golden_prints
}

if [ $# = 0 ]; then
    [ -d "$WORK/zlib" ] || fetch_zlib
    builds | xargs -L 1 -P "$(getconf _NPROCESSORS_ONLN)" sh tests/golden/portable.sh
else
    rm -rf "${WORK:?}/$1$2"
    mkdir -p "$WORK/$1$2"
    cd "$WORK/$1$2"
    build_and_check "$@" >log.txt 2>&1 || {
        echo "FAIL $1 $2" && tail -n 40 log.txt
        exit 1
    }
    echo "PASS $1 $2:$(sed -n 's/^kernels://p' log.txt | tr -d '\n')"
fi
