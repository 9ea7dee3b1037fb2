# shellcheck shell=bash disable=SC2154 # bench.sh sets work
# The chart of size against time, for bench.sh. It follows the parts `sizes` and `commands`.

# Debian does not package these two. The figures are those of corpus/RESULTS.md, for the bench set.
PAQ8PX_TIME=150 PAQ8PX_SIZE=0.853 JBIG2_SIZE=1.088

part_chart() {
    have gnuplot gnuplot-nox || return 0
    awk -F '\t' '
        FILENAME ~ /sizes$/ { bytes[$1] += $3; next }
        FNR == 1 { ms = $3; first = bytes[$1] }
        { print $1 "\t" $3 / ms "\t" bytes[$1] / first }' "$work/sizes" "$work/times" >"$work/points"
    grep ^ridgez "$work/points" >"$work/ours"
    { grep -v ^ridgez "$work/points" && printf 'paq8px\t%s\t%s\n' $PAQ8PX_TIME $PAQ8PX_SIZE; } >"$work/peers"
    (cd "$work" && gnuplot) >size_time.svg <<END
set terminal svg size 720,440 background 'white' font 'sans,13'
set datafile separator tab
set logscale xy
set xrange [0.3:400]
set yrange [0.66:2.15]
set ytics (0.7, 0.8, 0.9, 1, 1.25, 1.5, 2)
set xlabel 'Time to decode, against JBIG1'
set ylabel 'Bytes, against JBIG1'
set grid
unset key
set label 'JBIG2 (not timed)' at 380,$JBIG2_SIZE right offset 0,0.6 textcolor '#555555'
plot $JBIG2_SIZE dashtype 2 linecolor '#999999', \\
    'peers' using 2:3 pointtype 7 linecolor '#555555', '' using 2:3:1 with labels offset 0,0.8, \\
    'ours' using 2:3 with linespoints pointtype 7 linewidth 2 linecolor '#d55e00', \\
    '' using 2:3:1 with labels offset 0,-0.8 textcolor '#d55e00'
END
    printf '\n![Size against time](size_time.svg)\n'
}
