#!/bin/sh
# Builds the library with each compiler, for each kind of CPU and with musl. Every build must decode
# the golden files, and all must encode to the same bytes. For FreeBSD and macOS it only compiles.
# It needs Debian on x86-64 and zig; `.ci/run portable` installs the tools and runs it.
# With arguments it makes one build: a line of `builds`.
set -eu
cd "$(dirname "$0")/../.."
TOP=$PWD
WORK=$TOP/build-portable

# The slowest come first, so that the cores end together. GCC's levels ride on the cross builds, and
# the ordinary tests have it at -O2.
builds() {
    cat <<END
cross aarch64-linux-gnu -O3 arm64 neon qemu-aarch64
cross s390x-linux-gnu -O1 s390x c qemu-s390x
cross i686-linux-gnu -O0 i386
native clang -O3
musl musl-gcc -O1
native clang -O0
compile aarch64-macos -O0 aarch64-apple-darwin
compile x86_64-freebsd -O0 x86_64-unknown-freebsd
END
}

# Debian has no zlib or libpng for cross compilers, so each target's own packages are unpacked here.
# Lists of our own leave the system's architectures as they are.
fetch_libraries() (
    architectures="amd64 $(builds | awk '$1 == "cross" { print $4 }' | xargs)"
    set -- -qq -o Dir::State::Lists="$WORK/lists" -o Dir::Cache="$WORK" \
        -o Dir::Cache::pkgcache=lists.bin -o Dir::State::Status=/dev/null \
        -o APT::Sandbox::User="$(id -un)" -o APT::Architecture=s390x \
        -o APT::Architectures="$(echo "$architectures" | tr ' ' ,)"
    mkdir -p "$WORK/lists/partial"
    cd "$WORK"
    apt-get "$@" update || echo 'Trying with the package lists that came.' >&2
    for architecture in $architectures; do
        apt-get "$@" download "zlib1g-dev:$architecture" "libpng-dev:$architecture"
    done
    for package in ./*.deb; do dpkg-deb -x "$package" libraries.part; done
    mv libraries.part libraries
)

configure() {
    "$TOP/configure" --quiet --enable-werror --disable-shared --disable-dependency-tracking \
        --without-tiff --without-jpeg --without-jpeg2000 --without-openblas "$@"
}

# configure_apart MULTIARCH OPTION...: with the unpacked libraries in place of the system's.
configure_apart() {
    usr=$WORK/libraries/usr multiarch=$1
    shift
    configure ZLIB_CFLAGS="-I$usr/include" ZLIB_LIBS="-L$usr/lib/$multiarch -lz" \
        PNG_CFLAGS="-I$usr/include/libpng16" PNG_LIBS='-lpng16 -lz' "$@"
}

check() {
    make -sk tests/golden/check tests/golden/prints &&
        sh "$TOP/tests/golden/streams.sh" every_set_of_kernels_decodes &&
        sh "$TOP/tests/golden/prints.sh" the_library_draws_the_golden_prints
}

native() {
    configure CC="$1" CFLAGS="$2" && check
}

cross() {
    export KERNELS="${4:-}" EMULATOR="${5:-}"
    configure_apart "$("$1-gcc" -print-multiarch)" --host="$1" CFLAGS="$2" LDFLAGS=--static && check
}

# Debian builds the two libraries against glibc, whose checked functions get musl's plain ones.
musl() {
    aliases=--defsym=__longjmp_chk=longjmp,--defsym=__memcpy_chk=memcpy,--defsym=__fprintf_chk=abort
    configure_apart x86_64-linux-gnu CC="$1" CFLAGS="$2" LDFLAGS="--static -Wl,$aliases" &&
        make -s ridgez ridgez-lab && check && sh "$TOP/tests/tools/exact_files.sh"
}

# Our constants are enums, and a recent clang warns of arithmetic on them, as C++ does.
compile() {
    configure_apart none --host="$3" CC="zig cc -target $1" \
        CFLAGS="$2 -Wno-enum-float-conversion -Wno-enum-enum-conversion" || return
    # shellcheck disable=SC2016 # for make to expand
    make -sk --eval '.SECONDEXPANSION:' --eval 'objects: $$(libcore_la_OBJECTS) $$(libtools_la_OBJECTS) \
        $$(ridgez_OBJECTS) $$(ridgez_lab_OBJECTS) $$(libavx2_la_OBJECTS)' objects
}

if [ $# = 0 ]; then
    [ -d "$WORK/libraries" ] || fetch_libraries
    rm -rf "$WORK"/*-O?
    builds | xargs -L 1 -P "$(getconf _NPROCESSORS_ONLN)" sh tests/golden/portable.sh
    if [ "$(cat "$WORK"/*-O?/log.txt | grep '^encoded:' | sort -u | wc -l)" != 1 ]; then
        echo 'FAIL: the builds encode to different bytes' && grep '^encoded:' "$WORK"/*-O?/log.txt
        exit 1
    fi
else
    rm -rf "${WORK:?}/$2$3"
    mkdir -p "$WORK/$2$3"
    cd "$WORK/$2$3"
    "$@" >log.txt 2>&1 || {
        echo "FAIL $2 $3" && grep -v '^  CC' log.txt | tail -n 40
        exit 1
    }
    echo "PASS $1 $2 $3$(sed -n 's/^kernels:/,/p' log.txt | tr -d '\n')"
fi
