#!/bin/sh
# Each allocation and each call on a file fails in turn under each command. sweep.c judges the
# outcomes; leaks of memory show in a build with AddressSanitizer.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"

# Leaves a.pbm and b.pbm one folder above an empty working folder.
make_inputs() {
    ridges 24 20 1 >a.pbm
    ridges 24 20 2 >b.pbm
    mkdir work
    cd work
}

sweep() {
    printf 'ridgez %s: ' "$*"
    "$BUILD_DIR/tests/faults/ridgez" "$@"
}

compress() {
    make_inputs
    sweep compress -j2 --verify --out-dir new/folder ../a.pbm ../b.pbm
    echo old >a.rdz
    sweep compress -f --given ../b.pbm -o a.rdz ../a.pbm
}

decompress() {
    make_inputs
    ridgez compress --ppi 500 ../a.pbm ../b.pbm
    echo old >a.png
    sweep decompress -f -o a.png ../a.pbm.rdz
    sweep decompress -qc ../a.pbm.rdz ../b.pbm.rdz
}

binarize() {
    make_inputs
    awk 'BEGIN { print "P2 32 32 255"; for (i = 0; i < 1024; i++) print int(128 + 90 * sin(i * 0.8)) }' >../g.pgm
    for method in local ridge otsu; do
        sweep binarize -f --method $method -o g.pbm ../g.pgm
    done
}

pack() {
    make_inputs
    mkdir ../in
    cp ../a.pbm ../b.pbm ../in
    echo ../in >../list
    ridgez pack -q prints ../in
    ridges 24 20 3 >../in/b.pbm
    sweep pack -qf -T ../list prints
}

add() {
    make_inputs
    ridgez pack -q a.rdza ../a.pbm
    cp ../a.pbm ../copy.pbm
    echo 'from an add that died' >>a.rdza
    sweep add -q a.rdza ../a.pbm ../b.pbm ../copy.pbm
}

remove() {
    make_inputs
    cp ../a.pbm ../copy.pbm
    ridgez pack -q a.rdza ../a.pbm ../b.pbm ../copy.pbm
    ridgez pack -q ../from.rdza ../a.pbm ../copy.pbm
    sweep copy ../from.rdza subset.rdza copy.pbm
    rm subset.rdza
    sweep remove a.rdza a.pbm
}

# The entry of a.pbm is damaged, and its copy depends on it. A mirror mends it, and so does another
# archive that has its pixels.
repair() {
    make_inputs
    cp ../a.pbm ../copy.pbm
    ridgez pack -q ../whole.rdza ../a.pbm ../copy.pbm
    ridgez pack -q ../other.rdza ../b.pbm ../a.pbm
    for from in whole other; do
        cp ../whole.rdza a.rdza
        dd if=/dev/zero of=a.rdza bs=1 seek=60 count=8 conv=notrunc 2>/dev/null
        sweep copy -q --repair ../$from.rdza a.rdza
        ridgez unpack -c a.rdza copy.pbm | same - ../a.pbm
    done
}

unpack() {
    make_inputs
    mkdir ../in
    cp ../a.pbm ../in/copy.pbm
    ridgez pack -q ../a.rdza ../a.pbm ../in
    echo old >a.pbm
    sweep unpack -f ../a.rdza
}

reports() {
    make_inputs
    ridgez pack -q ../a.rdza ../a.pbm
    ridgez compress ../a.pbm
    sweep list -v ../a.rdza
    sweep diff ../a.rdza ..
    sweep test ../a.rdza ../a.pbm.rdz
    sweep info --json ../a.pbm.rdz
    sweep entropy --json ../a.pbm ../b.pbm
}

pairs() {
    make_inputs
    sweep align --overlay overlay.png ../a.pbm ../b.pbm
    sweep mi --map map.png ../a.pbm ../a.pbm
    printf '../a.pbm\t../b.pbm\n' >../list
    sweep mi --json --pairs ../list
}

by_finger() {
    make_inputs
    for name in 1_1 1_2 2_1; do cp ../a.pbm ../$name.pbm; done
    sweep entropy --by-finger ../1_1.pbm ../1_2.pbm ../2_1.pbm
    sweep mi --by-finger ../1_1.pbm ../1_2.pbm ../2_1.pbm
}

regions() {
    make_inputs
    sweep entropy --crop 16 --mask all ../a.pbm
    sweep entropy --mask ../a.pbm ../a.pbm
    sweep mi --level fast --crop 20 --mask all --pose identity --refine ../a.pbm ../a.pbm
}

identify() {
    make_inputs
    sweep identify --json --gallery ../a.pbm ../b.pbm
}

run_tests compress decompress binarize pack add remove repair unpack reports pairs by_finger \
    regions identify
