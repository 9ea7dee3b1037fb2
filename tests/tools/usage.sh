#!/bin/sh
# Help, versions and wrong usage.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"

every_command_has_help() {
    for program in ridgez ridgez-lab; do
        expect 0 $program --version
        printed "^$program [0-9]+\.[0-9]+\.[0-9]+$"
        [ -n "$(commands_of $program)" ] || fail "$program lists no commands"
        for command in $(commands_of $program); do
            expect 0 $program "$command" --help
            printed "^Usage: $program $command "
            expect 0 $program help "$command"
            printed "^Usage: $program $command "
            expect 2 $program "$command" --no-such-option
            said "no-such-option"
        done
    done
}

wrong_commands() {
    expect 2 ridgez
    expect 2 ridgez squash a.pbm
    said "unknown command 'squash'"
    expect 2 ridgez -f compress a.pbm
    for command in compress decompress test info entropy; do
        expect 2 ridgez $command </dev/null
        said "missing operand"
    done
}

wrong_options_write_nothing() {
    ridges 20 20 >a.pbm
    for wrong in -j-1 -j2x -j1.5 -j99999999999999999999 --jobs= --omap=maybe --level=9 \
        --max-pixels=0 --max-pixels=-1 --max-pixels=1e3 --max-pixels=99999999999G --ppi=0 \
        --ppi=nan --ppi=500x --ppi=0x1f4 --ppi=500,5 --binarize=best --deform=1 --force=yes \
        --output= -Z -o; do
        expect 2 ridgez compress a.pbm $wrong
        said "^Try 'ridgez compress --help'"
    done
    expect 2 ridgez compress --given a.pbm --deform 8 a.pbm
    expect 2 ridgez decompress --format gif a.pbm.rdz
    expect 2 ridgez compress -c -o x a.pbm
    expect 2 ridgez compress -o x --out-dir d a.pbm
    expect 2 ridgez compress -o x a.pbm a.pbm
    expect 2 ridgez compress -c a.pbm a.pbm
    expect 2 ridgez compress --out-dir d - <a.pbm
    only_files a.pbm
}

options_go_anywhere() {
    ridges 20 20 >./-f
    expect 0 ridgez compress -- -f
    expect 0 env POSIXLY_CORRECT=1 ridgez compress ./-f -qfj1 --max-pixels 1k
    only_files -f -f.rdz
}

omap_auto_does_what_the_help_says() {
    for command in compress entropy mi; do
        expect 0 ridgez $command --help
        printed 'default auto: none with the built-in models'
    done
    ridges 96 96 >a.pbm
    for level in fast default best; do
        ridgez compress -f --level $level -o auto.rdz a.pbm
        ridgez compress -c --level $level --omap none a.pbm | same - auto.rdz
    done
}

run_tests every_command_has_help wrong_commands wrong_options_write_nothing options_go_anywhere \
    omap_auto_does_what_the_help_says
