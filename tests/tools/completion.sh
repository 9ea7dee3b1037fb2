#!/bin/sh
# The bash completion.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"

# offers 'WORD...' PROGRAM WORD...: what a tab after the last word offers, in order.
offers() {
    need bash
    wanted=$1
    shift
    # shellcheck disable=SC2016 # for bash to expand
    expect 0 bash -c '. "$0"; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
        _ridgez "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[*]}"' \
        "$SOURCE_DIR/tools/ridgez.bash" "$@"
    equal "$(cat "$OUT" "$ERR")" "$wanted"
}

commands() {
    offers 'align add' ridgez a
    offers unpack ridgez help un
    offers 'synth study' ridgez-lab s
    offers --version ridgez --v
}

options() {
    offers '--output --out-dir --omap --omap-file' ridgez compress a.png --o
    offers '--json --null --folders --exclude --quiet --verbose --help' ridgez list -
    offers --population ridgez-lab capacity --pop
    offers '' ridgez squash --
}

values() {
    offers 'fast default best' ridgez pack --level ''
    offers best ridgez compress --level = b
    offers 'local ridge otsu' ridgez compress --binarize = ''
    offers identity ridgez mi --pose ''
    offers 'png pbm pgm ppm pam' ridgez decompress --format p
}

files_are_left_to_the_shell() {
    offers '' ridgez compress ''
    offers '' ridgez compress --verify ''
    offers '' ridgez compress -o ''
    offers '' ridgez compress --out-dir ''
    offers '' ridgez compress -- --o
}

run_tests commands options values files_are_left_to_the_shell
