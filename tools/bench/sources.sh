# shellcheck shell=bash disable=SC2154 # bench.sh sets work and data
# The table of pictures that are unlike prints, for bench.sh.

# markov FLIPS LEFT UP: writes 512x512 pixels, each a flip of the one so far left and up, or of paper
# if both are 0. Prints the entropy of the sample's flips in bytes.
markov() {
    awk -v flips="$1" -v left="$2" -v up="$3" -v out="$work/plain.pbm" 'BEGIN {
        side = 512
        seed = 1
        print "P1", side, side >out
        for (y = 0; y < side; y++)
            for (x = 0; x < side; x++) {
                seed = seed * 48271 % 2147483647
                count += flip = seed < flips * 2147483647
                print last = above[x] = (flip + (left && x ? last : up ? above[x] : 0)) % 2 >out
            }
        p = count / side ^ 2
        printf "%d", -(p * log(p) + (1 - p) * log(1 - p)) / log(2) * side ^ 2 / 8
    }'
    pamtopnm "$work/plain.pbm" >"$work/source.pbm"
}

# source_row NAME ENTROPY: of source.pbm.
source_row() {
    local bytes
    bytes=$(checked_size "$work/source.pbm" jbig1)
    printf '| %s | %s | %d |' "$1" "$2" "$bytes"
    for level in "${LEVELS[@]}"; do
        bytes=$(checked_size "$work/source.pbm" ridgez --level "$level")
        printf ' %d |' "$bytes"
    done
    echo
}

part_sources() {
    local grey=$data/grey/fvc2002-db3/106_1.tif record
    have pbmtojbg jbigkit-bin && have pamditherbw netpbm || return 0
    printf '\n### Pictures unlike prints\n\nBytes.\n\n'
    printf '| Picture | Entropy | JBIG1 | fast | default | best |\n|---|--:|--:|--:|--:|--:|\n'
    for flips in 0.01 0.1 0.3 0.5; do
        source_row "Independent pixels, p = $flips" "$(markov "$flips" 0 0)"
    done
    source_row 'Markov along rows, flips at 0.01' "$(markov 0.01 1 0)"
    source_row 'Markov down columns, flips at 0.05' "$(markov 0.05 0 1)"
    for dither in floyd dither8 cluster4; do
        [ -e "$grey" ] || break
        tifftopnm -quiet "$grey" | pamditherbw "-$dither" -randomseed 1 | pamtopnm >"$work/source.pbm"
        source_row "A print, \`pamditherbw -$dither\`" ''
    done
    for record in "$data"/records/pixels/nist-type-[56].an2.1.png; do
        pngtopnm -quiet "$record" >"$work/source.pbm"
        source_row "\`$(basename "$record" .1.png)\`" ''
    done
}
