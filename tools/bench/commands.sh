# shellcheck shell=bash disable=SC2154 # bench.sh sets work and prints
# The time that compress and decompress take beside other codecs' programs, for bench.sh.

MOST_STACKED=40

# cpu_time COMMAND...: the least of up to 9 runs, in ms. It stops after 2 seconds of them.
cpu_time() {
    local TIMEFORMAT='%3U %3S' least='' spent=0 round user system ms
    for ((round = 0; round < 9 && spent < 2000; round++)); do
        { time "$@" >/dev/null 2>&3; } 3>&2 2>"$work/time"
        read -r user system <"$work/time"
        ms=$((10#${user/./} + 10#${system/./}))
        spent=$((spent + ms))
        least=$((${least:-ms} < ms ? ${least:-ms} : ms))
    done
    echo "$least"
}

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
