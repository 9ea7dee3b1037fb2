# shellcheck shell=bash disable=SC2154 # bench.sh sets work, prints and groups
# The table of sizes, for bench.sh.

# Each of these codes the PBM $1 as the file $2.
to_jbig1() { pbmtojbg "${JBIG_OPTIONS[@]}" "$1" "$2"; }
to_png() { pnmtopng -quiet "$1" >"$2" && optipng -quiet -o1 "$2"; }
to_g4() { pamtotiff -quiet -g4 -rowsperstrip 100000 <"$1" >"$2"; }
to_jb2() { cjb2 -lossless "$1" "$2"; }
to_jpeg_xl() {
    pnmtopng -quiet "$1" >"$2.png"
    # Even with --quiet, it remarks on every file that has no colour profile.
    cjxl --quiet -d 0 -e 9 "$2.png" "$2" 2>"$2.log" || { cat "$2.log" && false; }
}
to_ridgez() {
    ridgez compress --omap "$3" -o "$2" "$1"
    ridgez decompress -c "$2" | cmp - "$1"
}

# measure NAME CODER [ARGUMENT]: prints the name, the group and the bytes for each print.
measure() {
    for i in "${!prints[@]}"; do
        rm -f "$work"/coded*
        "$2" "${prints[i]}" "$work/coded" "${3-}" >&2
        printf '%s\t%s\t%d\n' "$1" "${groups[i]-}" "$(wc -c <"$work/coded")"
    done
}

measure_all() {
    ! have pbmtojbg jbigkit-bin || measure "JBIG1, pbmtojbg ${JBIG_OPTIONS[*]}" to_jbig1
    ! { have optipng optipng && have pnmtopng netpbm; } || measure 'PNG, optipng -o1' to_png
    ! have pamtotiff netpbm || measure 'TIFF G4, pamtotiff -g4, one strip' to_g4
    ! have cjb2 djvulibre-bin || measure 'DjVu JB2, cjb2 -lossless' to_jb2
    ! { have cjxl libjxl-tools && have pnmtopng netpbm; } ||
        measure 'JPEG XL, cjxl -d 0 -e 9' to_jpeg_xl
    for omap in none coded auto; do
        measure "ridgez, --omap $omap" to_ridgez "$omap"
    done
}

part_sizes() {
    measure_all >"$work/sizes"
    printf '\n### Size\n\n'
    printf 'Bytes, one file a print, and the ratio to the first row. '
    printf 'Every ridgez stream was decoded and compared.\n\n'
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
