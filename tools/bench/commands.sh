# shellcheck shell=bash disable=SC2154 # bench.sh sets work and prints
# The time and memory that the commands take, for bench.sh.

MOST_STACKED=40

# least_time FORMAT COMMAND...: the least of up to 9 runs, in ms. It stops after 2 seconds of them.
least_time() {
    local TIMEFORMAT=$1 least='' spent=0 round user system ms
    for ((round = 0; round < 9 && spent < 2000; round++)); do
        { time "${@:2}" >/dev/null 2>&3; } 3>&2 2>"$work/time"
        read -r user system <"$work/time"
        ms=$((10#${user/./} + 10#0${system/./}))
        spent=$((spent + ms))
        least=$((${least:-ms} < ms ? ${least:-ms} : ms))
    done
    echo "$least"
}

cpu_time() { least_time '%3U %3S' "$@"; }
wall_time() { least_time %3R "$@"; }

# time_codec NAME KIND [OPTION...]: prints the name, and the ms to encode and to decode $image.
time_codec() {
    local encoding decoding
    encoding=$(cpu_time "to_$2" "$image" "$work/timed" "${@:3}")
    decoding=$(cpu_time "from_$2" "$work/timed")
    printf '%s\t%d\t%d\n' "$1" "$encoding" "$decoding"
}

part_commands() {
    have pnmcat netpbm || return 0
    local count=$((${#prints[@]} < MOST_STACKED ? ${#prints[@]} : MOST_STACKED)) stacked=()
    local image=$work/stack.pbm
    for ((i = 0; i < count; i++)); do stacked+=("${prints[i * ${#prints[@]} / count]}"); done
    pnmcat -topbottom -white "${stacked[@]}" >"$image"
    each_codec time_codec >"$work/times"
    printf '\n### Time of the commands\n\n'
    printf 'CPU time on one thread for %d prints stacked into one image, start-up included.\n\n' $count
    printf '| Codec | Encoding, ms | Ratio | Decoding, ms | Ratio |\n|---|--:|--:|--:|--:|\n'
    awk -F '\t' '
        function cells(ms, first) { return " " ms " | " (first ? sprintf("%.2f", ms / first) : "") " |" }
        NR == 1 { encoding = $2; decoding = $3 }
        { print "| " $1 " |" cells($2, encoding) cells($3, decoding) }' "$work/times"
}

hundred_times() {
    for _ in {1..100}; do "$@"; done
}

part_start() {
    printf 'P4\n8 8\nUUUUUUUU' >"$work/tiny.pbm"
    printf '\n### Start-up\n\nCPU time to start, load the model and compress 8x8 pixels.\n\n'
    printf '| Level | ms |\n|---|--:|\n'
    for level in "${LEVELS[@]}"; do
        cpu_time hundred_times ridgez compress -c --level "$level" "$work/tiny.pbm" |
            awk -v level="$level" '{ printf "| %s | %.2f |\n", level, $1 / 100 }'
    done
}

# A fast stream is named four times, for a run long enough to time.
part_threads() {
    local many one two
    printf '\n### Two threads\n\nThe wall-clock time of ridgez test for many streams.\n\n'
    printf '| Level | Files | -j 1, ms | -j 2, ms | Gain |\n|---|--:|--:|--:|--:|\n'
    for level in default fast; do
        ridgez compress --level $level --out-dir "$work/$level" "${prints[@]}"
        many=("$work/$level"/*)
        [ $level = default ] || many+=("${many[@]}" "${many[@]}" "${many[@]}")
        one=$(wall_time ridgez test -j 1 "${many[@]}")
        two=$(wall_time ridgez test -j 2 "${many[@]}")
        echo "$level ${#many[@]} $one $two"
    done | awk '{ printf "| %s | %d | %d | %d | %.2f |\n", $1, $2, $3, $4, $3 / ($4 ? $4 : 1) }'
}

# memory_row PBM LEVEL
memory_row() {
    command time -f %M -o "$work/encoding" ridgez compress -c --level "$2" "$1" >"$work/largest.rdz"
    command time -f %M -o "$work/decoding" ridgez decompress -c "$work/largest.rdz" >/dev/null
    paste "$work"/{en,de}coding |
        awk -v level="$2" '{ printf "| %s | %.1f | %.1f |\n", level, $1 * 1024 / 1e6, $2 * 1024 / 1e6 }'
}

part_memory() {
    have time time || return 0
    local largest
    largest=$work/prints/$(find "$work/prints" -name '*.pbm' -printf '%s %f\n' | sort -n |
        sed -n '$s/.* //p')
    printf '\n### Memory\n\nThe peak resident set for the largest print, %s pixels.\n\n' \
        "$(sed -n '2 { s/ /x/p; q }' "$largest")"
    printf '| Level | Encoding, MB | Decoding, MB |\n|---|--:|--:|\n'
    for level in "${LEVELS[@]}"; do memory_row "$largest" "$level"; done
}
