# shellcheck shell=sh
# Installing packages and building, for demo.sh, test.sh and .ci/run. Source it from the top folder.

BUILD=${RIDGEZ_BUILD:-build} # a folder just below the top one
CORES=$(getconf _NPROCESSORS_ONLN)

# What it is for, its name in Debian, and the program, module or header that shows it is there.
# A build lacks some formats without `formats`, and some tests are skipped without `extras`.
PACKAGES='
build   gcc               program  cc
build   libc6-dev         header   stdio.h
build   make              program  make
build   autoconf          program  autoreconf
build   automake          program  automake
build   libtool           program  libtoolize
build   pkg-config        program  pkg-config
build   zlib1g-dev        module   zlib
build   libpng-dev        module   libpng
formats libtiff-dev       module   libtiff-4
formats libjpeg-dev       module   libjpeg
formats libopenjp2-7-dev  module   libopenjp2
test    libcriterion-dev  module   criterion
extras  libopenblas-dev   module   openblas
extras  libjbig-dev       header   jbig.h
extras  jbigkit-bin       program  pbmtojbg
extras  libjxl-tools      program  cjxl
extras  netpbm            program  pnmcat
extras  strace            program  strace
extras  valgrind          program  valgrind
extras  imagemagick       program  mogrify
extras  gnuplot-nox       program  gnuplot
extras  acl               program  setfacl
extras  libfec-dev        header   fec.h
extras  jq                program  jq
extras  parallel          program  parallel
extras  bsdutils          program  script
extras  time              file     /usr/bin/time
extras  python3-numpy     file     /usr/lib/python3/dist-packages/numpy
extras  python3-scipy     file     /usr/lib/python3/dist-packages/scipy
extras  fonts-liberation  file     /usr/share/fonts/truetype/liberation
extras  python3-pil       file     /usr/lib/python3/dist-packages/PIL
lint    flake8            program  flake8
lint    mypy              program  mypy
lint    clang-format      program  clang-format
lint    clang-tidy        program  clang-tidy
lint    shellcheck        program  shellcheck
lint    mandoc            program  mandoc
pip     git                 program  git
pip     python3-pip         file     /usr/lib/python3/dist-packages/pip
pip     python3-setuptools  file     /usr/lib/python3/dist-packages/setuptools
pip     python3-wheel       file     /usr/lib/python3/dist-packages/wheel
cross   clang                  program  clang
cross   musl-tools             program  musl-gcc
cross   qemu-user              program  qemu-s390x
cross   gcc-aarch64-linux-gnu  program  aarch64-linux-gnu-gcc
cross   gcc-i686-linux-gnu     program  i686-linux-gnu-gcc
cross   gcc-s390x-linux-gnu    program  s390x-linux-gnu-gcc
cross   libc6-dev-arm64-cross  file     /usr/aarch64-linux-gnu/include/stdio.h
cross   libc6-dev-i386-cross   file     /usr/i686-linux-gnu/include/stdio.h
cross   libc6-dev-s390x-cross  file     /usr/s390x-linux-gnu/include/stdio.h
'

is_present() {
    case $1 in
    program) command -v "$2" ;;
    module) pkg-config --exists "$2" ;;
    header) echo "#include <$2>" | cc -E - ;;
    file) [ -e "$2" ] ;;
    esac >/dev/null 2>&1
}

# missing_packages PURPOSE...: prints each after a space.
missing_packages() {
    echo "$PACKAGES" | while read -r purpose package kind name; do
        case " $* " in
        *" $purpose "*) is_present "$kind" "$name" || printf ' %s' "$package" ;;
        esac
    done
}

apt_get() {
    set -- env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120 "$@"
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# install_packages REQUIRED OPTIONAL: each is a list of purposes. Exits if it lacks the required.
install_packages() {
    missing=$(missing_packages "$@")
    [ -n "$missing" ] || return 0
    if is_present program apt-get; then
        echo "Installing$missing"
        apt_get update || echo 'Trying with the package lists as they are.' >&2
        # shellcheck disable=SC2086 # one word a package
        apt_get install -y --no-install-recommends $missing >/dev/null && return
    fi
    echo "Please install these, or what your system calls them:$missing" >&2
    [ -z "$(missing_packages "$1")" ] || exit 1
    echo 'They are optional, so going on without them.' >&2
}

# build [CONFIGURE_OPTION...]: configures every time, so that new packages are found.
build() (
    echo "Building in $BUILD/"
    mkdir -p "$BUILD"
    [ -x configure ] || autoreconf --install >"$BUILD/autoreconf.txt" 2>&1 || {
        cat "$BUILD/autoreconf.txt" >&2
        exit 1
    }
    cd "$BUILD" || exit
    ../configure --quiet "$@"
    make -s -j"$CORES" >/dev/null
)
