#!/bin/sh
# Symbolic links in the folders that are packed, and in those that are unpacked into.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"

make_collection() {
    mkdir -p coll/sub
    ridges 40 30 >coll/a.pbm
    echo notes >coll/sub/notes
    echo 'the secret' >secret
}

links_are_stored_as_links() {
    need jq
    make_collection
    ln -s ../a.pbm coll/sub/print
    ln -s sub coll/folder
    ln -s sub/print coll/chain
    ln -s . coll/self
    ln -s "$PWD/coll/a.pbm" coll/absolute
    touch -h -d '2001-02-03 04:05:06' coll/chain
    expect 0 ridgez pack a.rdza coll
    expect 0 ridgez list -v a.rdza
    printed ' link .* coll/sub/print -> \.\./a\.pbm$'
    expect 0 ridgez list --json a.rdza coll/folder coll/a.pbm
    json '.entries | map(.link) == [null, "sub"]'
    ridgez copy a.rdza b.rdza
    for options in '' '-f --strip'; do
        # shellcheck disable=SC2086 # a list of words
        expect 0 ridgez unpack -q $options --out-dir out b.rdza
        diff -r --no-dereference coll out/coll
    done
    equal "$(stat -c %Y out/coll/chain)" "$(stat -c %Y coll/chain)"
    expect 0 ridgez diff a.rdza
    cp a.rdza before
    expect 0 ridgez add a.rdza coll
    same a.rdza before
    expect 1 ridgez unpack -c a.rdza coll/chain
    said 'is a link to sub/print'
}

diff_tells_links_apart() {
    make_collection
    ln -s a.pbm coll/moved
    ln -s a.pbm coll/replaced
    ridgez pack a.rdza coll
    ln -sf ./a.pbm coll/moved
    rm coll/replaced
    printf a.pbm >coll/replaced
    expect 1 ridgez diff a.rdza
    equal "$(cat "$OUT")" "$(printf 'changed: coll/moved\nchanged: coll/replaced')"
    ridgez pack b.rdza coll
    expect 1 ridgez copy a.rdza b.rdza coll/replaced
    said 'another file of this name'
}

a_target_outside_is_not_stored() {
    make_collection
    ln -s ../secret coll/x
    ln -s nowhere coll/y
    expect 1 ridgez pack a.rdza coll
    said 'coll/x: is stored as a link, but leads to something that is not stored'
    said 'coll/y: is stored as a link, but leads nowhere'
    ridgez unpack --out-dir out a.rdza
    equal "$(readlink out/coll/x out/coll/y)" "$(printf '../secret\nnowhere')"
    if grep -rq 'the secret' out; then fail 'the secret is stored'; fi
    expect 0 ridgez pack -f --no-dereference a.rdza coll coll
    equal "$(cat "$ERR")" ''
    rm coll/[xy]
    ln -s sub/notes coll/z
    expect 1 ridgez pack --exclude sub b.rdza coll
    said 'coll/z: is stored as a link'
    ln -s coll/a.pbm detour
    ln -s ../detour coll/w
    expect 1 ridgez pack -f b.rdza coll
    said 'coll/w: is stored as a link'
    expect 2 ridgez pack --dereference --no-dereference c.rdza coll
}

a_target_may_be_in_the_archive_already() {
    make_collection
    ridgez pack a.rdza coll
    mkdir coll/later
    ln -s ../a.pbm coll/later/file
    ln -s "$PWD/coll/sub" coll/later/folder
    expect 0 ridgez add a.rdza coll/later
    echo new >coll/new
    ln -s ../new coll/later/new
    expect 1 ridgez add a.rdza coll/later
    equal "$(wc -l <"$ERR")" 1
}

links_are_followed_if_named_or_asked() {
    make_collection
    ln -s ../secret coll/x
    ln -s sub coll/folder
    echo coll/x >list
    ridgez pack 1.rdza coll/x
    ridgez pack -T list 2.rdza
    ridgez pack 3.rdza coll coll/x
    ridgez pack --dereference 4.rdza coll
    for i in 1 2 3 4; do ridgez unpack -c $i.rdza coll/x | same - secret; done
    ridgez unpack -c 4.rdza coll/folder/notes | same - coll/sub/notes
    expect 0 ridgez diff 4.rdza
    echo new >coll/sub/new
    expect 1 ridgez diff 4.rdza
    printed 'new: coll/folder/new'
    ln -s .. coll/sub/up
    expect 1 ridgez pack --dereference 5.rdza coll
    said 'leads back to a folder that holds it'
}

# As for an archive that ridgez 0.2.0 made of a collection of links.
a_link_does_not_replace_the_only_copy() {
    make_collection
    ln -s ../secret coll/x
    ridgez pack --dereference a.rdza coll
    for command in add 'add -f' 'pack -f'; do
        # shellcheck disable=SC2086 # a list of words
        expect 1 ridgez $command a.rdza coll
        ridgez unpack -c a.rdza coll/x | same - secret
    done
    expect 0 ridgez add -f --no-dereference a.rdza coll
    expect 0 ridgez list -v a.rdza coll/x
    printed 'coll/x -> \.\./secret'
}

a_link_that_was_followed_is_there_already() {
    make_collection
    ln -s a.pbm coll/x
    ridgez pack --dereference a.rdza coll
    cp a.rdza before
    expect 0 ridgez add a.rdza coll
    same a.rdza before
    ln -sf sub/notes coll/x
    expect 1 ridgez add a.rdza coll
    said 'another file of this name'
}

unpack_never_writes_through_a_link() {
    mkdir -p one/in two/in/folder outside
    echo old >outside/file
    ln -s ../../outside one/in/folder
    ln -s ../../outside/file one/in/file
    echo new | tee two/in/folder/file >two/in/file
    (cd one && ridgez pack --no-dereference ../links.rdza in)
    (cd two && ridgez pack ../files.rdza in)
    ridgez unpack --out-dir out links.rdza
    equal "$(readlink out/in/folder)" ../../outside
    expect 1 ridgez unpack -f --out-dir out files.rdza
    said 'one of its folders is a link'
    equal "$(cat outside/file out/in/file)" "$(printf 'old\nnew')"
    expect 1 ridgez unpack --out-dir out links.rdza
    equal "$(cat out/in/file)" new
    expect 0 ridgez unpack -f --out-dir out links.rdza
    equal "$(cat out/in/file)" old
    expect 1 ridgez copy links.rdza files.rdza in/folder
    said 'a file and a folder of one name'
}

a_link_does_not_replace_the_archive() {
    mkdir in
    ln -s nowhere in/a.rdza
    (cd in && ridgez pack --no-dereference ../a.rdza .)
    expect 1 ridgez unpack -f a.rdza
    expect 0 ridgez test a.rdza
}

an_erased_print_does_not_live_on_unnoticed() {
    make_collection
    ln -s a.pbm coll/link.pbm
    ridgez convert -o coll/same.png coll/a.pbm
    ridges 40 30 1 >coll/other.pbm
    printf 'P3 2 2 255 255 0 0 0 255 0 0 0 255 9 9 9\n' | tee coll/colour.ppm >coll/sub/colour.ppm
    cp coll/sub/notes coll/notes
    ridgez pack a.rdza coll
    expect 0 ridgez remove a.rdza coll/a.pbm coll/sub
    said 'coll/same.png: stays, and has the same pixels as coll/a.pbm'
    said 'coll/colour.ppm: stays, and has the same pixels as coll/sub/colour.ppm'
    equal "$(wc -l <"$ERR")" 2
    expect 1 ridgez unpack -c a.rdza coll/link.pbm
}

run_tests links_are_stored_as_links diff_tells_links_apart a_target_outside_is_not_stored \
    a_target_may_be_in_the_archive_already links_are_followed_if_named_or_asked \
    a_link_does_not_replace_the_only_copy unpack_never_writes_through_a_link \
    a_link_that_was_followed_is_there_already \
    a_link_does_not_replace_the_archive an_erased_print_does_not_live_on_unnoticed
