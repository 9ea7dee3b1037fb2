#!/bin/bash
# Measures what an archive's parity survives and what it costs, and prints Markdown. ridgez must be on
# the PATH. Every archive is packed at the fast level.
set -euo pipefail
shopt -s inherit_errexit
export LC_ALL=C

usage() {
    cat >&2 <<'END'
usage: parity.sh blocks FOLDER   zero one 4 KiB block, 300 times, in archives of 0.3 to 30 MB of its files
       parity.sh runs FOLDER     zero a run, cut the end, or scatter wrong bytes, in archives of 3 and 30 MB
       parity.sh excess FOLDER   do more damage than the parity covers, with the parity and without
       parity.sh time FOLDER     time pack with and without parity, and test --quick beside sha256sum
END
    exit 2
}

die() {
    echo "parity.sh: $*" >&2
    exit 1
}

size_of() {
    wc -c <"$1"
}

# random_below LIMIT: sets $random. A subshell would repeat the generator's numbers.
random_below() {
    random=$(((RANDOM * 32768 + RANDOM) % $1))
}

# grow ARCHIVE BYTES: adds the files in ever larger or small parts, until it has so many bytes.
grow() {
    local next=1 count
    ridgez pack -q --level fast --no-references "$1" "$(sed -n 1p all)"
    while (($(size_of "$1") < $2)); do
        random_below $((next / 8 + 3))
        count=$((RANDOM % 2 ? 1 : 1 + random))
        sed -n "$((next + 1)),$((next + count))p" all >part
        [ -s part ] || die "the folder is too small for $2 bytes"
        ridgez add -q --level fast --no-references -T part "$1"
        next=$((next + count))
    done
}

# make_archives NAME BYTES: NAME-adds.rdza, and NAME-pack.rdza of the same files in one batch.
make_archives() {
    grow "$1-adds.rdza" "$2"
    ridgez copy -q "$1-adds.rdza" "$1-pack.rdza"
}

# zero ARCHIVE START BYTES: within its size.
zero() {
    local left=$(($(size_of "$1") - $2))
    head -c $(($3 < left ? $3 : left)) /dev/zero |
        dd of="$1" bs=65536 seek="$2" oflag=seek_bytes conv=notrunc status=none
}

zero_a_block() {
    random_below "$(size_of "$1")"
    zero "$1" $((RANDOM % 2 ? random : random / 4096 * 4096)) 4096
}

zero_a_run() {
    local bytes=$(($(size_of "$1") * ${2:-5} / 1000))
    random_below $(($(size_of "$1") - bytes))
    zero "$1" $random $bytes
}

cut_the_end() {
    truncate -s $(($(size_of "$1") * 995 / 1000)) "$1"
}

scatter_20_wrong_bytes() {
    local old
    for _ in {1..20}; do
        random_below "$(size_of "$1")"
        old=$(od -An -tu1 -j $random -N 1 "$1")
        printf '%b' "\\0$(printf %o $((old ^ (RANDOM % 255 + 1))))" |
            dd of="$1" bs=1 seek=$random conv=notrunc status=none
    done
}

# survival_row ARCHIVE DAMAGE TRIES: a try counts if test notices the damage, and a copy of the damaged
# archive, which decodes what was mended, equals one of the sound archive.
survival_row() {
    local try whole=0
    rm -f right.rdza
    ridgez copy -q "$1" right.rdza
    for ((try = 0; try < $3; try++)); do
        cp "$1" a.rdza
        "$2" a.rdza
        rm -f copy.rdza
        if ! ridgez test -q --quick a.rdza 2>/dev/null && ridgez copy -q a.rdza copy.rdza &&
            cmp -s copy.rdza right.rdza; then
            whole=$((whole + 1))
        fi
    done
    echo "| ${1%.rdza} | $(size_of "$1") | ${2//_/ } | $try | $whole |"
}

survival_head() {
    echo '| Archive | Bytes | Damage | Tries | Noticed, and nothing lost |'
    echo '|---|--:|---|--:|--:|'
}

part_blocks() {
    local size archive
    survival_head
    for size in 300000 3000000 30000000; do
        make_archives $size $size
        for archive in "$size"-{pack,adds}.rdza; do survival_row "$archive" zero_a_block 50; done
    done
}

part_runs() {
    local size damage
    survival_head
    for size in 3600000 30000000; do
        make_archives $size $size
        for damage in zero_a_run scatter_20_wrong_bytes; do survival_row $size-pack.rdza $damage 50; done
        survival_row $size-pack.rdza cut_the_end 1
    done
}

# count_restored ARCHIVE: how many files come back. A wrong one ends the run.
count_restored() {
    rm -rf out
    ridgez unpack -q --out-dir out "$1" 2>/dev/null || true
    ! diff -rq out/p p/ | grep -v '^Only in p/' >&2 || die 'a wrong file came back'
    find out -type f | wc -l
}

# The two archives have their entries at the same positions, and get the same damage.
part_excess() {
    local try start bytes with without more=0 fewer=0
    make_archives some 1000000
    ridgez copy -q --parity 0 some-pack.rdza bare.rdza
    for ((try = 0; try < 50; try++)); do
        random_below $(($(size_of bare.rdza) / 10))
        bytes=$(($(size_of bare.rdza) / 100 + random))
        random_below $(($(size_of bare.rdza) * 99 / 100 - bytes))
        start=$random
        head -c $bytes "$( ((try % 2)) && echo /dev/zero || echo some-adds.rdza)" | tr '\267' x >damage
        cp some-pack.rdza a.rdza
        cp bare.rdza b.rdza
        dd if=damage of=a.rdza seek=$start oflag=seek_bytes conv=notrunc status=none
        dd if=damage of=b.rdza seek=$start oflag=seek_bytes conv=notrunc status=none
        with=$(count_restored a.rdza)
        without=$(count_restored b.rdza)
        more=$((more + (with > without)))
        fewer=$((fewer + (with < without)))
    done
    echo '| Tries | More files came back with the parity | Fewer |'
    echo '|--:|--:|--:|'
    echo "| $try | $more | $fewer |"
}

# The least CPU time of five runs.
least_seconds() {
    local TIMEFORMAT='%3U %3S'
    for _ in 1 2 3 4 5; do
        { time "$@" >/dev/null 2>&3; } 3>&2 2>&1
    done | awk 'NR == 1 || $1 + $2 < least { least = $1 + $2 } END { print least }'
}

part_time() {
    local pack=(ridgez pack -q -f -j 1 --level fast --no-references)
    echo '| Bytes | Packing without parity, s | With it | sha256sum, s | test --quick |'
    echo '|--:|--:|--:|--:|--:|'
    echo "$(least_seconds "${pack[@]}" --parity 0 a.rdza p/) $(least_seconds "${pack[@]}" a.rdza p/)" \
        "$(least_seconds sha256sum a.rdza) $(least_seconds ridgez test --quick a.rdza)" \
        "$(size_of a.rdza)" |
        awk '{ printf "| %d | %.2f | %.3fx | %.3f | %.2fx |\n", $5, $1, $2 / $1, $3, $4 / $3 }'
}

declare -F "part_${1-}" >/dev/null || usage
data=$(realpath -e -- "${2-}") || usage
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
ln -s "$data" p
find p/ -type f | sort >all
RANDOM=1
"part_$1"
