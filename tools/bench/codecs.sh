# shellcheck shell=bash disable=SC2154 # bench.sh sets work
# The codecs that bench.sh compares.

# to_KIND PBM FILE [OPTION...] codes an image, and from_KIND FILE writes it to standard output.
to_jbig1() { pbmtojbg -q -m 0 -p 0 -s 100000 "$1" "$2"; }
from_jbig1() { jbgtopbm "$1"; }
to_png() { pnmtopng -quiet "$1" >"$2" && optipng -quiet -o1 "$2"; }
from_png() { pngtopnm -quiet "$1"; }
to_g4() { pamtotiff -quiet -g4 -rowsperstrip 100000 <"$1" >"$2"; }
from_g4() { tifftopnm -quiet "$1"; }
to_jb2() { cjb2 -lossless "$1" "$2"; }
from_jb2() { ddjvu -format=pbm "$1"; }
to_jpeg_xl() {
    pnmtopng -quiet "$1" >"$2.png"
    # Even with --quiet, it remarks on every file that has no colour profile.
    cjxl --quiet --num_threads 0 -d 0 -e 9 "$2.png" "$2" 2>"$2.log" || { cat "$2.log" >&2 && false; }
}
from_jpeg_xl() { djxl --quiet --num_threads 0 "$1" "$1.pgm" 2>/dev/null; }
to_ridgez() { ridgez compress -j 1 -c "${@:3}" "$1" >"$2"; }
from_ridgez() { ridgez decompress -j 1 -c "$1"; }
to_ridgez_by_map() { ridgez omap -o "$2.png" "$1" && to_ridgez "$1" "$2" --omap-file "$2.png"; }
from_ridgez_by_map() { ridgez decompress -j 1 -c --omap-file "$1.png" "$1"; }

LEVELS=(fast default best)

# each_codec FUNCTION: calls it with the name, the kind and the options of each that is installed.
each_codec() {
    ! have pbmtojbg jbigkit-bin || "$1" 'JBIG1' jbig1
    ! { have optipng optipng && have pnmtopng netpbm; } || "$1" 'PNG' png
    ! have pamtotiff netpbm || "$1" 'TIFF G4' g4
    ! have cjb2 djvulibre-bin || "$1" 'DjVu JB2' jb2
    ! { have cjxl libjxl-tools && have pnmtopng netpbm; } || "$1" 'JPEG XL' jpeg_xl
    for level in "${LEVELS[@]}"; do
        "$1" "ridgez $level" ridgez --level "$level"
    done
}

# checked_size PBM KIND [OPTION...]: prints the bytes. A stream of ours must decode.
checked_size() {
    rm -f "$work"/coded*
    "to_$2" "$1" "$work/coded" "${@:3}" >&2
    [[ $2 != ridgez* ]] || "from_$2" "$work/coded" | cmp - "$1" >&2
    wc -c <"$work/coded"
}
