# shellcheck shell=bash disable=SC2154 # bench.sh sets work, prints and groups
# The tables of sizes, for bench.sh.

# measure NAME KIND [OPTION...]: prints the name, the group and the bytes for each print.
measure() {
    local bytes
    for i in "${!prints[@]}"; do
        bytes=$(checked_size "${prints[i]}" "${@:2}")
        printf '%s\t%s\t%d\n' "$1" "${groups[i]-}" "$bytes"
    done
}

part_sizes() {
    {
        each_codec measure
        measure 'ridgez default, --omap coded' ridgez --omap coded
        measure 'ridgez --omap given' ridgez_by_map
    } >"$work/sizes"
    printf '\n### Size\n\n'
    printf 'Bytes, one file a print, and the ratio to the first row. '
    printf 'Every ridgez stream was decoded and compared. '
    printf 'The last row leaves out the orientation maps that its decoder is given.\n\n'
    awk -F '\t' '
        function cells(codec, group) {
            return sprintf(" %d | %.3f |", sum[codec, group], sum[codec, group] / sum[codecs[1], group])
        }
        !(($1, "") in sum) { codecs[++codec_count] = $1 }
        $2 != "" && !((codecs[1], $2) in sum) { groups[++group_count] = $2 }
        { sum[$1, ""] += $3; if ($2 != "") sum[$1, $2] += $3 }
        END {
            head = "| Codec | All | Ratio |"
            rule = "|---|--:|--:|"
            for (g = 1; g <= group_count; g++) {
                head = head " `" groups[g] "` | Ratio |"
                rule = rule "--:|--:|"
            }
            print head "\n" rule
            for (c = 1; c <= codec_count; c++) {
                row = "| " codecs[c] " |" cells(codecs[c], "")
                for (g = 1; g <= group_count; g++)
                    row = row cells(codecs[c], groups[g])
                print row
            }
        }' "$work/sizes"
}

# fax_row NAME KIND [OPTION...]
fax_row() {
    local bytes
    printf '%s' "$1"
    for page in "$work"/ccitt?.pbm; do
        bytes=$(checked_size "$page" "${@:2}")
        printf '\t%d' "$bytes"
    done
    echo
}

part_fax() {
    local page
    have jbgtopbm jbigkit-bin && have pamtopnm netpbm || return 0
    for page in /usr/share/jbigkit-testdata/ccitt?.jbg; do
        jbgtopbm "$page" | pamtopnm >"$work/$(basename "$page" .jbg).pbm"
    done
    [ -e "$work/ccitt8.pbm" ] || have ccitt8.jbg jbigkit-testdata || return 0
    printf '\n### Fax pages\n\nThe eight CCITT pages, against JBIG1.\n\n'
    printf '| Codec | 1 | 2 | 3 | 4 | 5 | 6 | 7 | 8 | All |\n|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|\n'
    {
        fax_row JBIG1 jbig1
        for level in "${LEVELS[@]}"; do fax_row "ridgez $level" ridgez --level "$level"; done
    } | awk -F '\t' '
        { $10 = 0; for (i = 2; i < 10; i++) $10 += $i }
        NR == 1 { for (i = 2; i <= 10; i++) jbig[i] = $i; next }
        { printf "| %s |", $1; for (i = 2; i <= 10; i++) printf " %.3f |", $i / jbig[i]; print "" }'
}
