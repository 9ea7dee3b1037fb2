# shellcheck shell=bash disable=SC2154 # bench.sh sets work and prints
# The time and memory that the commands take, for bench.sh.

ROUNDS=3
MOST_STACKED=40

# Each writes to standard output, so that no codec waits for a disk.
encode_jbig() { pbmtojbg "${JBIG_OPTIONS[@]}" "$1"; }
decode_jbig() { jbgtopbm "$1.jbig"; }
encode_ridgez() { ridgez compress -j 1 -c "$1"; }
decode_ridgez() { ridgez decompress -j 1 -c "$1.ridgez"; }

# cpu_time STEP FILE...: prints the step, and the user and system seconds that it takes for them.
cpu_time() {
    local step=$1 TIMEFORMAT="$1 %3U %3S"
    shift
    { time for file; do "$step" "$file" >/dev/null 2>&3; done; } 3>&2 2>&1
}

# time_row LABEL FILE...
time_row() {
    local label=$1
    shift
    for file; do
        encode_jbig "$file" >"$file.jbig"
        encode_ridgez "$file" >"$file.ridgez"
    done
    for ((round = 0; round < ROUNDS; round++)); do
        for step in {encode,decode}_{jbig,ridgez}; do cpu_time "$step" "$@"; done
    done | awk -v label="$label" '
        function cells(jbig, ridgez) {
            return sprintf(" %d | %d | %s |", jbig, ridgez, jbig ? sprintf("%.2f", ridgez / jbig) : "")
        }
        { ms = int(1000 * ($2 + $3) + 0.5); if (!($1 in best) || ms < best[$1]) best[$1] = ms }
        END {
            print "| " label " |" cells(best["encode_jbig"], best["encode_ridgez"]) \
                cells(best["decode_jbig"], best["decode_ridgez"])
        }'
}

part_commands() {
    have pbmtojbg jbigkit-bin || return 0
    printf '\n### Time of the commands\n\n'
    printf 'CPU milliseconds on one thread, start-up included, the best of %d turns.\n\n' $ROUNDS
    echo '| Input | pbmtojbg | ridgez compress | Ratio | jbgtopbm | ridgez decompress | Ratio |'
    echo '|---|--:|--:|--:|--:|--:|--:|'
    time_row "${#prints[@]} prints, a process for each" "${prints[@]}"
    have pnmcat netpbm || return 0
    local count=$((${#prints[@]} < MOST_STACKED ? ${#prints[@]} : MOST_STACKED)) stacked=()
    for ((i = 0; i < count; i++)); do stacked+=("${prints[i * ${#prints[@]} / count]}"); done
    pnmcat -topbottom -white "${stacked[@]}" >"$work/stack.pbm"
    time_row "$count prints stacked into one image" "$work/stack.pbm"
}

# memory_row SUBCOMMAND INPUT OUTPUT
memory_row() {
    command time -f %M -o "$work/kilobytes" ridgez "$1" -c "$2" >"$3"
    awk -v name="$1" '{ printf "| ridgez %s | %.1f |\n", name, $1 * 1024 / 1e6 }' "$work/kilobytes"
}

part_memory() {
    have time time || return 0
    local largest
    largest=$work/prints/$(find "$work/prints" -name '*.pbm' -printf '%s %f\n' | sort -n |
        sed -n '$s/.* //p')
    printf '\n### Memory\n\nThe peak resident set for the largest print, %s pixels.\n\n' \
        "$(sed -n '2 { s/ /x/p; q }' "$largest")"
    printf '| Command | MB |\n|---|--:|\n'
    memory_row compress "$largest" "$work/largest.rdz"
    memory_row decompress "$work/largest.rdz" /dev/null
}
