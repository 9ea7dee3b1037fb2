#!/bin/sh
# Access control lists and groups: no output may be read by anyone who could not read its source.
# The kernel is the judge, so these tests need root to act as other users.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"

umask 022
chmod 755 "$scratch"

# Users, as UID:GID. The files of these tests have the group 0.
NAMED=1234:1234
IN_GROUP=1235:0
STRANGER=1236:1236

# as USER COMMAND...
as() {
    user=$1
    shift
    setpriv --reuid "${user%:*}" --regid "${user#*:}" --clear-groups "$@"
}

prepare() {
    need setfacl getfacl setpriv
    [ "$(id -u):$(id -g)" = 0:0 ] || skip 'only root can act as other users'
    mkdir in
    ridges 24 20 >in/a.pbm
    as $STRANGER cat "$PWD/in/a.pbm" >/dev/null 2>&1 || skip 'no other user can reach this folder'
    touch probe
    setfacl -m u:1:r probe 2>/dev/null || skip 'this file system has no access control lists'
}

# readers_are 'WHO...' FILE...: of named, in_group and stranger, just these can read each file.
readers_are() {
    wanted=$1
    shift
    for file; do
        [ -f "$file" ] || fail "$file is missing"
        found=
        for who in named=$NAMED in_group=$IN_GROUP stranger=$STRANGER; do
            if as "${who#*=}" cat "$file" >/dev/null 2>&1; then found="$found ${who%=*}"; fi
        done
        equal "$file:$found" "$file:${wanted:+ }$wanted"
    done
}

# make_outputs: one of each command, from in/a.pbm.
make_outputs() {
    ridgez compress -o a.rdz in/a.pbm
    ridgez decompress -o b.pbm a.rdz
    ridgez convert -o a.png in/a.pbm
    ridgez align --overlay overlay.png in/a.pbm in/a.pbm >/dev/null
    ridgez pack a.rdza in
    ridgez copy a.rdza b.rdza
    ridgez unpack -q --out-dir out b.rdza
}

the_mask_is_not_the_groups_permission() {
    prepare
    chmod 600 in/a.pbm
    setfacl -m u:1234:rw in/a.pbm
    make_outputs
    readers_are named in/a.pbm a.rdz b.pbm a.png
    readers_are '' overlay.png a.rdza b.rdza out/in/a.pbm
}

a_user_who_is_shut_out_stays_out() {
    prepare
    setfacl -m u:1234:- in/a.pbm
    make_outputs
    readers_are 'in_group stranger' in/a.pbm a.rdz b.pbm a.png
    readers_are '' overlay.png a.rdza b.rdza out/in/a.pbm
}

a_folders_list_counts_too() {
    prepare
    for list in u:1234:-= g:1234:-=in_group u:1234:rx,g::-,o::-=; do
        setfacl -b -m "${list%=*}" in
        make_outputs
        readers_are "${list#*=}" a.rdz b.pbm a.png out/in/a.pbm
        readers_are '' overlay.png a.rdza b.rdza
        rm -r ./*.* out
    done
}

a_default_list_opens_no_output() {
    prepare
    chmod 640 in/a.pbm
    setfacl -d -m u:1234:rwx .
    make_outputs
    readers_are in_group in/a.pbm a.rdz b.pbm a.png out/in/a.pbm
    readers_are '' overlay.png a.rdza b.rdza
}

a_folder_with_a_list_guards_nothing() {
    prepare
    chmod 700 in
    ridgez pack a.rdza in/a.pbm
    mkdir -p 1/in 2/in
    setfacl -m u:1234:- 1
    setfacl -m u:1234:rx,g::-,o::- 2/in
    for i in 1 2; do ridgez unpack -q --out-dir $i a.rdza; done
    readers_are '' 1/in/a.pbm 2/in/a.pbm
}

a_rewritten_archive_keeps_its_list() {
    prepare
    echo notes | tee in/b in/c >in/d
    ridgez pack a.rdza in
    setfacl -m u:1234:rw,g::-,o::- a.rdza
    list=$(getfacl -n a.rdza)
    setfacl -d -m u:1236:r .
    echo other >in/c
    for change in 'remove a.rdza in/b' 'add -f a.rdza in' 'pack -f a.rdza in'; do
        # shellcheck disable=SC2086 # a list of words
        ridgez $change
        equal "$(getfacl -n a.rdza)" "$list"
    done
    readers_are named a.rdza
    ridgez copy a.rdza b.rdza
    readers_are '' b.rdza
    setfacl -b a.rdza
    chmod 640 a.rdza
    ridgez remove a.rdza in/d
    readers_are in_group a.rdza
}

a_colleagues_rewrite_locks_nobody_out() {
    prepare
    echo notes >in/b
    ridgez pack a.rdza in
    chown 1236:0 a.rdza
    setfacl -m u:1234:rw,g::r,o::- a.rdza
    chmod 777 .
    cp "$(command -v ridgez)" program
    as $NAMED ./program remove a.rdza in/b
    equal "$(stat -c %u:%g a.rdza)" $NAMED
    readers_are 'named in_group stranger' a.rdza
    if as 1237:1234 cat a.rdza >/dev/null 2>&1; then fail 'the new group can read it'; fi
}

an_add_closes_the_archive_only_to_those_who_cannot_read_the_files() {
    prepare
    mkdir -m 750 shared
    setfacl -m u:1234:rx,d:u:1234:rx,d:o::- shared
    ridgez pack shared/a.rdza in
    mkdir shared/new
    echo notes >shared/new/b
    expect 0 ridgez add shared/a.rdza shared/new
    readers_are 'named in_group' shared/a.rdza shared/new/b
    chmod 640 in/a.pbm
    mv in/a.pbm c.pbm
    expect 0 ridgez add shared/a.rdza c.pbm
    readers_are '' shared/a.rdza
}

unpack_gives_a_groups_rights_to_no_other_group() {
    prepare
    chmod 640 in/a.pbm
    mkdir -m 750 in/sub
    echo notes >in/sub/b
    ridgez pack a.rdza in/a.pbm in/sub
    mkdir out
    chgrp 1234 out
    chmod g+s out
    ridgez unpack --out-dir out a.rdza
    readers_are '' out/in/a.pbm out/in/sub/b
    ridgez copy a.rdza out/copied.rdza
    ridgez unpack -q --out-dir out/again out/copied.rdza
    readers_are '' out/again/in/a.pbm out/again/in/sub/b
    cp a.rdza out/moved.rdza
    ridgez unpack --out-dir moved out/moved.rdza
    readers_are '' moved/in/a.pbm moved/in/sub/b
    ridgez unpack --out-dir same a.rdza
    readers_are in_group same/in/a.pbm same/in/sub/b
}

whom_an_archives_list_shuts_out_gets_none_of_its_files() {
    prepare
    ridgez pack a.rdza in
    setfacl -m u:1234:- a.rdza
    ridgez unpack -q --out-dir out a.rdza
    readers_are '' out/in/a.pbm
}

an_archives_owner_gains_no_private_file() {
    prepare
    echo secret >secret
    chmod 600 secret
    for command in add 'add -f' 'pack -f'; do
        rm -f a.rdza
        ridgez pack a.rdza in
        chown 1234 a.rdza
        setfacl -m u:1236:r a.rdza
        touch -d yesterday in/a.pbm
        # shellcheck disable=SC2086 # a list of words
        ridgez $command -q a.rdza in secret
        readers_are '' a.rdza
    done
    chown 1234 a.rdza secret
    echo other >secret
    ridgez add -f a.rdza secret
    readers_are named a.rdza
}

run_tests the_mask_is_not_the_groups_permission a_user_who_is_shut_out_stays_out \
    a_folders_list_counts_too a_default_list_opens_no_output a_folder_with_a_list_guards_nothing \
    a_rewritten_archive_keeps_its_list a_colleagues_rewrite_locks_nobody_out \
    an_add_closes_the_archive_only_to_those_who_cannot_read_the_files \
    unpack_gives_a_groups_rights_to_no_other_group an_archives_owner_gains_no_private_file \
    whom_an_archives_list_shuts_out_gets_none_of_its_files
