# shellcheck shell=sh
# The prints that models learn from. None is of a test finger: FVC's 106-110, or person 017.

# Lists those of the paths that exist, so that a folder such as bilevel/nbis may be absent.
usable() {
    for path; do
        case $path in */017_*.pbm | */017_*.tif) continue ;; esac
        if [ -e "$path" ]; then printf '%s\n' "$path"; fi
    done
}

# plain_prints DATA/bilevel VARIANTS: the clean and the synthetic sets would outweigh the rest, so
# they give only an impression or two.
plain_prints() {
    usable "$1"/*/fvc*db[123]/10[1-5]_*.pbm "$1"/*/fvc*db4/10[1-5]_[12].pbm \
        "$1"/*/uareu/*_1.pbm "$1"/*/crossmatch/*_1.pbm "$2"/*/*/*.pbm
}

# real_prints DATA/bilevel: those of plain_prints that are neither synthetic nor variants.
real_prints() {
    usable "$1"/*/fvc*db[123]/10[1-5]_*.pbm "$1"/*/uareu/*_1.pbm "$1"/*/crossmatch/*_1.pbm
}

# channel_prints DATA/bilevel
channel_prints() {
    usable "$1"/local/fvc*db[123]/10[1-5]_*.pbm "$1"/local/fvc*db4/10[12]_[1-4].pbm \
        "$1"/nbis/fvc*db[123]/10[1-3]_[1-4].pbm "$1"/otsu/fvc*db[123]/10[2-4]_[5-8].pbm \
        "$1"/*/uareu/01[23]_3_[1-4].pbm "$1"/local/crossmatch/0*_[45]_[1-4].pbm
}

# many_channel_prints DATA/bilevel VARIANTS: more mates than channel_prints has, for a long run.
many_channel_prints() {
    usable "$1"/local/fvc*db[123]/10[1-5]_*.pbm "$1"/local/fvc*db4/10[1-5]_[1-3].pbm \
        "$1"/nbis/fvc*db[123]/10[1-5]_[1-3].pbm "$1"/otsu/fvc*db[123]/10[1-5]_[6-8].pbm \
        "$1"/local/uareu/*_[1-3].pbm "$1"/local/crossmatch/*_[1-3].pbm "$2"/*/fvc*/10[135]_*.pbm
}

# training_fingers FOLDER...: every impression of the fingers above, in each folder of sets.
training_fingers() {
    for folder; do
        usable "$folder"/fvc*db[1-4]/10[1-5]_* "$folder"/uareu/0* "$folder"/crossmatch/0*
    done
}
