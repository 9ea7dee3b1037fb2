#!/bin/sh
# Image files that Netpbm and ImageMagick write, and what they make of ours. ridgez binarize leaves
# a bi-level image as it is, so it serves as the converter.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"

# reads COMMAND...: what it prints is read as the pixels of a.pbm, in silence.
reads() {
    "$@" >in 2>/dev/null || fail "$* failed"
    expect 0 ridgez binarize --strip --format pbm -c in
    cmp -s "$OUT" a.pbm || fail "misread: $*"
    ! grep -v 'cannot hold the resolution' "$ERR" || fail "noise from: $*"
}

# writes FORMAT DECODER: the decoder finds a.pbm in our file.
writes() {
    ridgez binarize -f --format "$1" -o out a.pbm
    "$2" out 2>/dev/null | pamtopnm >back.pbm
    same back.pbm a.pbm
}

png() {
    need convert pnmtopng
    ridges 37 21 >a.pbm
    writes png pngtopam
    for kind in 0:1 0:2 0:4 0:8 0:16 2:8 2:16 3:1 3:4 3:8 4:8 4:16 6:8 6:16; do
        for interlace in none PNG; do
            reads convert a.pbm -define "png:color-type=${kind%:*}" \
                -define "png:bit-depth=${kind#*:}" -interlace $interlace png:-
        done
    done
    ridges 2 3 >a.pbm
    reads pnmtopng -interlace a.pbm
}

tiff() {
    built_with TIFF
    need convert pamtotiff
    ridges 37 21 >a.pbm
    writes tiff tifftopnm
    for compression in -none -packbits -lzw -flate -g3 '-g3 -2d' -g4; do
        for variant in -miniswhite -minisblack; do
            # shellcheck disable=SC2086
            reads pamtotiff $compression $variant -rowsperstrip 8 a.pbm
        done
    done
    for kind in Bilevel:1 Grayscale:16 Palette:8 TrueColor:8 TrueColorAlpha:16; do
        for layout in '-define tiff:tile-geometry=16x16' '-define tiff:endian=msb' '-interlace plane'; do
            # shellcheck disable=SC2086
            reads convert a.pbm -type "${kind%:*}" -depth "${kind#*:}" -compress lzw $layout tiff:-
        done
    done
    reads convert a.pbm -type Grayscale -depth 4 tiff:-
    reads convert a.pbm -type Grayscale -depth 12 tiff:-
    for compression in none fax group4; do
        reads convert a.pbm -compress $compression -define tiff:fill-order=lsb tiff:-
    done
    for compression in none zip rle group4; do
        reads convert a.pbm -compress $compression -define tiff:tile-geometry=32x256 tiff:-
    done
    reads convert a.pbm tiff64:-
}

tiff_pages_and_tags() {
    built_with TIFF
    need convert identify
    ridges 37 21 >1.pbm
    ridges 20 30 >2.pbm
    cat 1.pbm 2.pbm >a.pbm
    reads convert 1.pbm 2.pbm -compress group4 tiff:-
    convert 1.pbm -units PixelsPerInch -density 500x569 -set comment 'subject 7' a.tif
    ridgez binarize -o b.png a.tif
    ridgez binarize -o c.tif b.png
    equal "$(identify -format '%x %y %U %c' c.tif)" '500 569 PixelsPerInch subject 7'
}

bmp() {
    need convert ppmtobmp
    ridges 37 21 >a.pbm
    writes bmp bmptopnm
    for depth in 1 4 8 24; do
        reads ppmtobmp -windows -bpp $depth a.pbm
        reads ppmtobmp -os2 -bpp $depth a.pbm
    done
    reads convert a.pbm -type TrueColorAlpha bmp:-
    reads convert a.pbm -type TrueColor -define bmp:subtype=RGB565 bmp:-
}

either_palette_order_keeps_the_polarity() {
    need ppmtoppm pnmtopng ppmtobmp
    ridges 37 21 >a.pbm
    ppmtoppm <a.pbm >a.ppm
    echo 'P3 2 1 255 0 0 0 255 255 255 ' >black_first
    echo 'P3 2 1 255 255 255 255 0 0 0 ' >white_first
    for order in black_first white_first; do
        reads pnmtopng -palette $order a.ppm
        cksum <in >>sums
        reads ppmtobmp -mapfile $order a.ppm
        cksum <in >>sums
    done
    equal "$(sort -u sums | grep -c .)" 4
}

a_folder_of_mixed_bmps_is_done_around_a_bad_one() {
    need ppmtobmp jq
    mkdir in
    ridges 37 21 >a.pbm
    for depth in 1 4 8 24; do
        for kind in windows os2; do ppmtobmp -quiet -$kind -bpp $depth a.pbm >in/$depth$kind.bmp; done
    done
    head -c 100 in/24os2.bmp >in/4cut.bmp
    expect 1 ridgez entropy --json in/*
    said '^ridgez: in/4cut.bmp: .*truncated'
    json '[.files[].pixels] == [range(8) | 37 * 21]'
    expect 1 ridgez convert --format pbm --out-dir out in/*
    said '^ridgez: in/4cut.bmp: .*truncated'
    set -- out/*
    equal $# 8
    for file; do same "$file" a.pbm; done
}

run_tests png tiff tiff_pages_and_tags bmp either_palette_order_keeps_the_polarity \
    a_folder_of_mixed_bmps_is_done_around_a_bad_one
