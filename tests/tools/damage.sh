#!/bin/sh
# Cuts and flipped bits in streams, model files and archives give the exact image, or else exit 1
# with the file's name and the cause, and no output. All of it runs in a gigabyte.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"

# Sanitizers reserve terabytes, and go without the cap. Their report of this try is no finding.
# shellcheck disable=SC3045 # dash, bash and busybox have -v
if (ulimit -v 1048576 && ASAN_OPTIONS='' UBSAN_OPTIONS='' TSAN_OPTIONS='' ridgez --version) >/dev/null 2>&1; then
    ulimit -v 1048576
fi

# spoil FILE STEP: fills bad/ with copies that are cut, or have a bit flipped, at every STEP'th byte
# and at each of the first 32 and the last 8. A copy has the file's extension.
spoil() {
    rm -rf bad out
    mkdir bad out
    od -An -v -to1 "$1" | awk -v step="$2" '
        { for (i = 1; i <= NF; i++) { bytes[size++] = $i; all = all "\\0" $i } }
        END {
            for (i = 0; i < size; i++) {
                if (i % step && i >= 32 && i < size - 8) continue
                byte = 64 * int(bytes[i] / 100) + 8 * int(bytes[i] % 100 / 10) + bytes[i] % 10
                bit = 2 ^ ((i + int(i / 8)) % 8)
                flipped = sprintf("\\0%03o", int(byte / bit) % 2 ? byte - bit : byte + bit)
                print "cut" i, substr(all, 1, 5 * i)
                print "flip" i, substr(all, 1, 5 * i) flipped substr(all, 5 * i + 6)
            }
        }' | while read -r copy bytes; do printf '%b' "$bytes" >"bad/$copy.${1##*.}"; done
}

# survives_damage IMAGE 'OPTIONS FOR BOTH' [OPTION FOR COMPRESSING...]
survives_damage() {
    image=$1 both=$2
    shift 2
    # shellcheck disable=SC2086
    ridgez compress -f -o whole.rdz $both "$@" "$image"
    spoil whole.rdz 7
    # shellcheck disable=SC2086
    expect 1 ridgez decompress --out-dir out $both bad/*
    for file in out/*; do [ ! -e "$file" ] || same "$file" "$image"; done
    equal "$({
        ls -A out
        sed -nE 's/^ridgez: bad\/(.*)\.rdz: (damaged or truncated|the file is empty)$/\1/p' "$ERR"
    } | sed 's/\..*//' | sort)" "$(cd bad && printf '%s\n' * | sed 's/\..*//' | sort)"
}

streams_of_each_level() {
    ridges 48 40 >a.pbm
    for level in fast default best; do survives_damage a.pbm '' --level $level; done
}

streams_with_pages_and_text() {
    printf 'P1\n# subject 17\n2 1\n01\n' >a.pbm
    ridges 20 20 >>a.pbm
    ridgez compress -c a.pbm | ridgez decompress -o pages.pbm --format pbm
    survives_damage pages.pbm ''
}

streams_given_a_print() {
    ridges 96 96 | tee x.pbm >y.pbm
    flip_bit x.pbm 500
    survives_damage x.pbm '--given y.pbm' --level fast
    expect 1 ridgez test whole.rdz
    said 'whole.rdz: missing reference'
    expect 1 ridgez test --given x.pbm whole.rdz
    said 'whole.rdz: wrong reference'
}

model_files() {
    model=$SOURCE_DIR/tests/golden/v1/lr.rdzm
    ridges 48 40 >a.pbm
    ridgez compress --model "$model" a.pbm
    spoil "$model" 31
    for spoiled in bad/*; do
        expect 1 ridgez decompress --model "$spoiled" --out-dir out a.pbm.rdz
        said "^ridgez: $spoiled: .*(damaged|empty)"
    done
    equal "$(ls -A out)" ''
    expect 1 ridgez decompress -c a.pbm.rdz
    said 'a.pbm.rdz: missing model'
    expect 1 ridgez decompress -c --model "$SOURCE_DIR/tests/golden/v1/nn.rdzm" a.pbm.rdz
    said 'a.pbm.rdz: wrong model'
}

archives() {
    mkdir in
    ridges 20 20 1 >in/a.pbm
    cp in/a.pbm in/copy.pbm
    ridgez pack whole.rdza in
    ridges 20 20 2 >in/b.pbm
    ridgez add whole.rdza in
    spoil whole.rdza 5
    for archive in bad/*; do
        out=out/${archive#bad/}
        if ridgez unpack -j1 --out-dir "$out" "$archive" 2>"$ERR"; then
            diff -r in "$out/in"
        else
            equal $? 1
            said "^ridgez: $archive: .*(damaged|empty)"
            for file in "$out"/in/*; do [ ! -e "$file" ] || same "$file" "${file#"$out"/}"; done
        fi
    done
    equal "$(find out -name '.*')" ''
    expect 1 ridgez test bad/*
    equal "$(grep -E 'damage|empty|wrong byte' "$ERR" | cut -d ' ' -f 2 | sort -u)" \
        "$(printf '%s:\n' bad/* | sort)"
}

# Cycles, huge counts, bombs and newer versions, all with true checksums.
crafted_files_are_told_apart() {
    mkdir out
    cd "$SOURCE_DIR/tests/fuzz/corpus"
    for case in 'bad:damaged' 'limit:over the size limit' 'unsupported:a newer one may read it'; do
        for file in stream/"${case%:*}"-*; do
            expect 1 ridgez decompress --max-pixels 2048 -o "$OLDPWD/out/image" "$file"
            said "^ridgez: $file: .*${case#*:}"
        done
        for file in archive/"${case%:*}"-*; do
            expect 1 ridgez test "$file"
            said "^ridgez: $file: .*${case#*:}"
        done
        for file in model/"${case%:*}"-*; do
            [ -e "$file" ] || continue
            expect 1 ridgez test --model "$file" stream/good-one-pixel
            said "^ridgez: $file: .*${case#*:}"
        done
    done
    equal "$(ls -A "$OLDPWD/out")" ''
}

run_tests streams_of_each_level streams_with_pages_and_text streams_given_a_print model_files \
    archives crafted_files_are_told_apart
