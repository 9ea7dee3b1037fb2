#!/bin/sh
# What configure says when something that the build needs is missing.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"

# configure_fails [VARIABLE=VALUE...]: with only the modules in the working folder. It runs a copy,
# since configure refuses a source tree that is also a build tree.
configure_fails() {
    mkdir -p codec/include
    cp -R "$SOURCE_DIR/configure" "$SOURCE_DIR/.aux" .
    cp "$SOURCE_DIR/codec/include/ridgez.h" codec/include
    expect 1 env PKG_CONFIG_LIBDIR="$PWD" PKG_CONFIG_PATH= ./configure "$@"
}

both_libraries_are_named() {
    configure_fails
    said 'zlib1g-dev'
    said 'libpng-dev'
}

only_the_missing_one_is_named() {
    printf 'Name: zlib\nDescription:\nVersion: 1.3\n' >zlib.pc
    configure_fails
    said 'libpng-dev'
    equal "$(grep -c zlib "$ERR")" 0
}

pkg_config_is_named() {
    configure_fails PKG_CONFIG=false
    said 'pkg-config is missing'
}

run_tests both_libraries_are_named only_the_missing_one_is_named pkg_config_is_named
