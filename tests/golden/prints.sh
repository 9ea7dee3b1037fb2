#!/bin/sh
# The prints that are drawn from grey pages, which may never change: streams are coded by them.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"

GREY=$SOURCE_DIR/tests/golden/binarize/y.pgm

prints() {
    ${EMULATOR:+"$EMULATOR"} "$BUILD_DIR/tests/golden/prints" "$@"
}

the_library_draws_the_golden_prints() {
    expect 0 prints "$GREY"
}

the_manual_draws_them_too() {
    expect 0 prints "$GREY" manual
}

the_checker_can_fail() {
    tr d x <"$GREY" >other.pgm
    expect 1 prints other.pgm
    said '^plain: method 0'
    said '^released: method 0'
}

run_tests the_library_draws_the_golden_prints the_manual_draws_them_too the_checker_can_fail
