#!/bin/bash
# Measures archives, and prints Markdown. ridgez and ridgez-lab must be on the PATH.
set -euo pipefail
shopt -s inherit_errexit
export LC_ALL=C

usage() {
    cat >&2 <<'END'
usage: archive.sh size FOLDER [FINGERS]   FOLDER/fvc200[24]-db[123]/FINGER_N.pbm, shuffled and renamed;
                                          FINGERS is a regular expression (default '10[6-9]|110'),
                                          and $LEVEL is the level
       archive.sh grey FOLDER             FOLDER/fvc200[24]-db[123]/*, one archive a set, at $LEVEL
       archive.sh scale [WIDTHxHEIGHT]    pack 500 and 5,000 synthetic prints (default 288x384)
       archive.sh lookup                  unpack one entry of 100,000, and one of 40
       archive.sh faults                  kill add, add -f and remove, or fill their disk, 200 times each
END
    exit 2
}

die() {
    echo "archive.sh: $*" >&2
    exit 1
}

# shuffle FOLDER: links the files named on standard input as FOLDER/NUMBER.pbm, in the order of a
# hash of their contents.
shuffle() {
    local number=0 file
    mkdir "$1"
    xargs -d '\n' sha256sum | sort | cut -c 67- | while read -r file; do
        cp -p "$file" "$1/$((number += 1)).pbm"
    done
}

# restores ARCHIVE FOLDER: unpacks it, and compares.
restores() {
    rm -rf out
    ridgez unpack --out-dir out "$1"
    diff -r "$2" "out/$2" >&2 || die "$1 does not give back $2"
}

# synth FOLDER FINGERS IMPRESSIONS SIZE
synth() {
    ridgez-lab synth -q --format pbm --out-dir "$1" --fingers "$2" --impressions "$3" --size "$4"
}

count_references() {
    ridgez list --json "$1" | grep -c '"reference": "' || true
}

# Turns lines of a name and four numbers into rows, and adds their sum.
size_rows() {
    awk '
        function row(name, n) {
            printf "| %s | %d | %d | %d | %d | %.4f |\n", name, n[2], n[3], n[4], n[5], n[5] / n[4]
        }
        { split($0, n); row($1, n); for (i = 2; i <= 5; i++) sum[i] += $i }
        END { row("all, each restored exactly", sum) }'
}

part_size() {
    local set
    echo '| Set | Prints | With a reference | Single streams | Archive | Ratio |'
    echo '|---|--:|--:|--:|--:|--:|'
    for set in "$data"/fvc200[24]-db[123]; do
        rm -rf p single a.rdza
        find "$set/" -regextype posix-extended -regex ".*/(${2:-10[6-9]|110})_[0-9]+\.pbm" | shuffle p
        ridgez compress --level "${LEVEL:-default}" --out-dir single p/*
        ridgez pack --level "${LEVEL:-default}" a.rdza p
        restores a.rdza p
        echo "${set##*/}" "$(ridgez list a.rdza | wc -l)" "$(count_references a.rdza)" \
            "$(cat single/* | wc -c)" "$(wc -c <a.rdza)"
    done | size_rows
}

part_grey() {
    local set
    echo '| Set | Prints | With a reference | Single streams | Archive | Ratio |'
    echo '|---|--:|--:|--:|--:|--:|'
    for set in "$data"/fvc200[24]-db[123]; do
        rm -rf p single a.rdza
        ln -s "$set" p
        ridgez compress --level "${LEVEL:-default}" --out-dir single p/*
        ridgez pack --level "${LEVEL:-default}" a.rdza p
        ridgez diff -q a.rdza >&2
        echo "${set##*/}" "$(ridgez list a.rdza | wc -l)" \
            "$(count_references a.rdza)" "$(cat single/* | wc -c)" "$(wc -c <a.rdza)"
    done | size_rows
}

part_scale() {
    local count
    synth all 625 8 "${1:-288x384}"
    echo '| Prints | With a reference | CPU ms a print | Peak MB |'
    echo '|--:|--:|--:|--:|'
    for count in 500 5000; do
        find "$PWD/all" -name '*.pbm' | sort -V | sed -n "1,${count}p" | shuffle $count
        command time -f '%U %S %M' -o usage ridgez pack $count.rdza $count
        ridgez test $count.rdza
        awk -v n=$count -v linked="$(count_references $count.rdza)" '{
            printf "| %d | %d | %.1f | %.1f |\n", n, linked, 1000 * ($1 + $2) / n, $3 * 1024 / 1e6
        }' usage
    done
}

# tiny_images FOLDER COUNT: of 16x16 pixels, each its own.
tiny_images() {
    mkdir "$1"
    awk -v folder="$1" -v count="$2" 'BEGIN {
        for (i = 0; i < count; i++) {
            file = sprintf("%s/%06d.pbm", folder, i)
            printf "P4\n16 16\n%032d", i >file
            close(file)
        }
    }'
}

# lookup_row LABEL ARCHIVE COUNT: the CPU time of unpacking one entry, over 400 spread evenly.
lookup_row() {
    local TIMEFORMAT='%3U %3S' name i
    { time for ((i = 0; i < 400; i++)); do
        printf -v name '%s/%06d.pbm' "$3" $((i * $3 / 400))
        ridgez unpack -c "$2" "$name" >entry 2>&3
    done; } 3>&2 2>usage
    cmp entry "$name"
    awk -v label="$1" -v bytes="$(wc -c <"$2")" '{
        printf "| %s | %d | %.2f |\n", label, bytes, 1000 * ($1 + $2) / 400
    }' usage
}

part_lookup() {
    local count left
    for count in 40 100000; do
        tiny_images $count $count
        ridgez pack --level fast --no-references $count.rdza $count
    done
    # The worst case: each add is too small to take in the index of the one before.
    find 100000 -name '*.pbm' | sort -t . -k 1.12 >rest
    for ((left = 100000; left > 0; left -= count)); do
        count=$((left - left / 3))
        head -n $count rest >portion
        sed -i "1,${count}d" rest
        ridgez "$([ -e grown.rdza ] && echo add || echo pack)" --level fast --no-references \
            -T portion grown.rdza
    done
    echo '| Archive | Bytes | CPU ms to unpack one entry |'
    echo '|---|--:|--:|'
    lookup_row '40 entries' 40.rdza 40
    lookup_row '100,000 entries' 100000.rdza 100000
    lookup_row '100,000 entries, added in ever smaller parts' grown.rdza 100000
}

# Nearly all of a change's time passes before it touches the archive. So half of the kills come at a
# random time, and half just before a random one of its writes and syncs.
kill_at_random_time() {
    timeout --foreground -s KILL "$((RANDOM % milliseconds + 1))e-3" "$@"
}

kill_at_random_call() {
    local calls call number
    mapfile -t calls <trace
    read -r call number <<<"${calls[RANDOM % ${#calls[@]}]}"
    strace -o /dev/null -e inject="$call:signal=KILL:when=$number" "$@"
}

fill_at_random_byte() {
    prlimit --fsize=$((start + RANDOM % (end - start))) "$@"
}

fill_at_random_call() {
    local calls call number
    mapfile -t calls <trace
    read -r call number <<<"${calls[RANDOM % ${#calls[@]}]}"
    strace -o /dev/null -e inject="$call:error=ENOSPC:when=$number+" "$@"
}

# holds FOLDER: the archive is sound, and has just the files of FOLDER/p.
holds() {
    ridgez test -q a.rdza && ridgez diff a.rdza "$1" >/dev/null
}

# fault_row NAME FAULT: after each try the archive has all of the change or none of it, and the
# change can be made again.
fault_row() {
    local stopped=0 undone=0 try
    for ((try = 0; try < 50; try++)); do
        cp before.rdza a.rdza
        ("$2" "${change[@]}"; exit) 2>/dev/null || stopped=$((stopped + 1))
        if holds before; then
            undone=$((undone + 1))
            "${change[@]}"
        fi
        holds after || die "$2 lost a print of $1"
        ridgez add a.rdza p/102_1.pbm
        cmp a.rdza after.rdza
        [ -z "$(find . -name '.ridgez-*.tmp')" ] || die "$2 left a file of $1"
    done
    echo "| \`$1\` | ${2//_/ } | $try | $stopped | $undone | $((try - undone)) |"
}

# fault_rows NAME COMMAND...: it changes an archive of before/p into one of after/p.
fault_rows() {
    local change=("${@:2}") start=0 end milliseconds began fault
    cp before.rdza a.rdza
    strace -o calls -e trace=pwrite64,fsync,ftruncate,renameat "${change[@]}"
    awk -F '(' 'NF > 1 { print $1, ++seen[$1] }' calls >trace
    cp before.rdza a.rdza
    began=${EPOCHREALTIME/./}
    "${change[@]}"
    milliseconds=$(((${EPOCHREALTIME/./} - began) / 1000 + 1))
    holds after || die "$1 fails without a fault"
    mv a.rdza after.rdza
    end=$(wc -c <after.rdza)
    [ "$1" != add ] || start=$(wc -c <before.rdza)
    for fault in kill_at_random_{time,call} fill_at_random_{byte,call}; do fault_row "$1" "$fault"; done
}

# The entry that goes is one that others depend on.
part_faults() {
    local root
    RANDOM=1
    synth p 2 4 128x128
    mkdir -p before/p after/p
    cp -p p/*_[123].pbm before/p
    ridgez pack --level fast before.rdza p/*_[123].pbm
    root=$(ridgez list --json before.rdza | sed -n 's/.*"reference": "\(p.101[^"]*\)".*/\1/p' | sed -n 1p)
    echo '| Change | Fault | Tries | Stopped it | Whole, as it was | Whole, changed |'
    echo '|---|---|--:|--:|--:|--:|'
    cp p/* after/p
    fault_rows add ridgez add -j 1 --level fast a.rdza p/*
    rm after/p/*_4.pbm "after/$root"
    fault_rows remove ridgez remove -j 1 a.rdza "$root"
    cp p/102_4.pbm "$root"
    cp "$root" after/p
    fault_rows 'add -f' ridgez add -f -j 1 --level fast a.rdza "$root"
}

declare -F "part_${1-}" >/dev/null || usage
[[ $1 =~ scale|lookup|faults ]] || data=$(realpath -e -- "${2-}") || usage
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
"part_$1" "${@:2}"
