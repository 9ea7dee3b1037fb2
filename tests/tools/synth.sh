#!/bin/sh
# ridgez-lab synth.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"

synth() {
    ridgez-lab synth --fingers 2 --impressions 2 --size 41x30 "$@"
}

names_are_those_of_fvc() {
    expect 0 synth --out-dir a/b
    only_files a/b/101_1.png a/b/101_2.png a/b/102_1.png a/b/102_2.png
}

size_and_format_are_as_asked() {
    expect 0 synth --out-dir . --format pbm
    equal "$(head -n 2 102_2.pbm | xargs)" 'P4 41 30'
}

prints_are_tagged_500_ppi() {
    expect 0 synth --out-dir .
    # pHYs, and twice 19685 pixels a metre.
    od -An -v -tx1 101_1.png | tr -d ' \n' >hex
    expect 0 grep 7048597300004ce500004ce501 hex
}

threads_and_counts_do_not_change_a_print() {
    expect 0 synth --out-dir one -j 1
    expect 0 synth --out-dir more -j 3 --fingers 4 --impressions 3
    for print in one/*; do same "$print" "more/${print#one/}"; done
}

seed_and_noise_do() {
    expect 0 synth --out-dir plain
    expect 0 synth --out-dir seed --seed 2
    expect 0 synth --out-dir noise --noise 1
    expect 1 cmp plain/101_1.png seed/101_1.png
    expect 1 cmp plain/101_1.png noise/101_1.png
}

grey_prints_have_the_depth_asked() {
    expect 0 synth --out-dir . --format pgm --grey
    equal "$(head -n 3 102_2.pgm | xargs)" 'P5 41 30 255'
    expect 0 synth --out-dir . --format pgm --depth 12 -f
    equal "$(head -n 3 102_2.pgm | xargs)" 'P5 41 30 4095'
}

only_force_overwrites() {
    echo mine >101_1.png
    expect 1 synth --out-dir .
    said 101_1.png
    equal "$(cat 101_1.png)" mine
    expect 0 synth --out-dir . -f
    expect 0 grep -q PNG 101_1.png
}

wrong_usage_writes_nothing() {
    expect 2 synth
    said out-dir
    for wrong in --size=0x9 --size=9x --size=x9 --size=-9 --size=65536x1 --size=65535 --noise=2 \
        --fingers=0 --depth=1 --depth=17 --format=gif; do
        expect 2 synth --out-dir out "$wrong"
        said "'${wrong#*=}'"
    done
    absent out
}

run_tests names_are_those_of_fvc size_and_format_are_as_asked prints_are_tagged_500_ppi \
    threads_and_counts_do_not_change_a_print seed_and_noise_do only_force_overwrites \
    grey_prints_have_the_depth_asked wrong_usage_writes_nothing
