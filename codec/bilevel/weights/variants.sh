#!/bin/sh
# More kinds of picture to train on, so that the models do not lean on three binarizers:
# variants.sh DATA/grey OUT_DIR FIRST. Needs ridgez, ImageMagick and the Liberation fonts.
# The five kinds take an impression each, from FIRST on. So another FIRST makes their mates.
set -eu
[ $# = 3 ] || { echo "usage: $0 DATA/grey OUT_DIR FIRST" >&2 && exit 2; }
grey=$1 out=$2 first=$3
text=$(dirname "$0")/../../../LICENSE

# Each writes the grey print $1 as the PBM $2. $3 runs from 0 to 2, to vary the settings.
gabor() { ridgez binarize -qf --ppi 500 --method ridge -o "$2" "$1"; }
thinned() {
    gabor "$@"
    convert "$2" -negate -morphology Thinning:8 Skeleton -negate "$2"
}
# Ink is darker than m (0.8 + 0.4 s), for the local mean m and deviation s of greys from 0 to 1.
sauvola() {
    blur=0x$((3 + 2 * $3))
    convert "$1" -colorspace gray -write mpr:print -blur $blur -write mpr:mean +delete \
        mpr:print mpr:mean -compose difference -composite -evaluate pow 2 -blur $blur \
        -evaluate pow 0.5 -function polynomial 0.4,0.8 mpr:mean -compose multiply -composite \
        mpr:print -compose minus_src -composite -threshold 0 -negate "$2"
}
local_mean() {
    convert "$1" -colorspace gray -blur 0x0.$((3 * $3 + 1)) -lat $((9 + 6 * $3))x$((9 + 6 * $3))-2% "$2"
}
scaled() {
    convert "$1" -colorspace gray -resize $((65 + 30 * $3 * $3 + 5 * $3))% -gravity center \
        -crop 448x448+0+0 +repage -lat $((11 + 8 * $3))x$((11 + 8 * $3))-3% "$2"
}

# One impression of each training finger for each kind.
impression=$((first - 1)) turn=0
for kind in gabor thinned sauvola local_mean scaled; do
    impression=$((impression + 1))
    for print in "$grey"/fvc*db[123]/10[1-5]_"$impression".tif \
        "$grey"/uareu/*_[345]_"$impression".tif "$grey"/crossmatch/*_[678]_"$impression".tif; do
        case $print in */017_*.tif) continue ;; esac
        [ -e "$print" ] || continue
        folder=$out/$kind/$(basename "$(dirname "$print")")
        mkdir -p "$folder"
        turn=$((turn + 1))
        $kind "$print" "$folder/$(basename "$print" .tif).pbm" $((turn % 3))
    done
done

# Scanned type, for the forms and labels that archives hold beside the prints.
mkdir -p "$out/type/pages"
for font in ${FONTS:-Serif Serif-Italic Sans Sans-Bold Mono}; do
    for size in 20 26 34 48; do
        turn=$((turn + 1))
        convert -size 900x420 xc:white -font "Liberation-$font" -pointsize $size \
            -annotate +20+30 "$(cat "$text")" -stroke black -fill none -strokewidth $((turn % 3 + 1)) \
            -draw 'rectangle 8,8 880,400 circle 700,300 640,250' -rotate 0.$((turn % 7)) \
            -colorspace gray -seed $turn -attenuate 0.$((turn % 4 * 3)) +noise Gaussian -blur 0x0.7 \
            -threshold $((50 + turn % 3 * 7))% "$out/type/pages/page_$turn.pbm"
    done
done
