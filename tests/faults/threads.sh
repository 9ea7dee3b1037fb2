#!/bin/sh
# Each kind of work that threads share gives what one thread gives. It is small enough to run under
# ThreadSanitizer, where Criterion cannot start.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"

make_images() {
    mkdir a b
    for seed in 1 2 3; do
        ridges 32 24 $seed >a/$seed.pbm
        ridges 24 20 $seed | ridgez binarize --ppi 500 -o b/$seed.png
        if has_feature TIFF; then ridges 20 20 $seed | ridgez binarize -o b/$seed.tif; fi
    done
}

# alike STATUS COMMAND...: its output, messages and files in out/ are the same on 1 and 4 threads.
alike() {
    wanted=$1
    shift
    for threads in 1 4; do
        rm -rf out $threads
        mkdir out
        expect "$wanted" ridgez "$@" -j$threads
        cp "$OUT" out/stdout
        sort "$ERR" >out/stderr
        mv out $threads
    done
    diff -r 1 4
}

streams() {
    make_images
    for level in fast default best; do
        alike 1 compress -v --verify --level $level --omap coded --out-dir out a/* missing b/*
        mv 4 $level
    done
    alike 0 decompress -v --out-dir out best/*.rdz
    alike 0 decompress -c fast/*.pbm.rdz default/*.pbm.rdz
    alike 0 entropy a/* b/*
}

prints_of_one_finger() {
    ridgez-lab synth -j4 --fingers 1 --impressions 3 --size 128x128 --noise 0.1 --out-dir in
    alike 0 compress -v --given in/101_1.png --out-dir out in/*
    grep -q 'needs --given' 4/stderr || fail 'no print was coded by its mate'
    printf 'in/101_1.png\tin/101_%d.png\n' 2 3 >list
    alike 0 mi --pairs list
    alike 0 identify --json --gallery in --crop 48 in/101_1.png in/101_2.png
    alike 0 pack out/a.rdza in
    mv 4/a.rdza .
    alike 0 unpack --out-dir out a.rdza
}

# A page in bands, a file of pages and a record of WSQ images, alone and side by side.
large_files() {
    mkdir in
    ridges 1024 50 | tail -c 6400 >rows
    { printf 'P4\n1024 2100\n' && for _ in $(seq 42); do cat rows; done; } >in/large.pbm
    for seed in 1 2 3; do ridges 32 24 $seed; done >in/pages.pbm
    cp "$SOURCE_DIR/tests/golden/images/only_wsq.an2" in
    alike 0 compress --verify --level fast --out-dir out in/*
    mv 4 streams
    expect 0 ridgez info streams/large.pbm.rdz
    printed 'version.* 3'
    alike 0 decompress -c streams/large.pbm.rdz
    same 4/stdout in/large.pbm
    flip_bit streams/large.pbm.rdz 999
    alike 1 test streams/*.rdz
    alike 0 pack --level fast out/a.rdza in
    mv 4/a.rdza .
    alike 0 unpack --out-dir out a.rdza
    diff -r in 4/in
}

an_archive_without_its_index() {
    make_images
    ridgez pack whole.rdza a
    head -c $(($(size_of whole.rdza) - 60)) whole.rdza >a.rdza
    alike 0 unpack --out-dir out a.rdza
    expect 0 ridgez add -j4 a.rdza a b
    alike 0 unpack -v --out-dir out a.rdza
    diff -r a 4/a
    diff -r b 4/b
}

run_tests streams prints_of_one_finger large_files an_archive_without_its_index
