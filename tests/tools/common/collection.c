/* Collections from folders and manifests, and the order of names. */
#include "tools/common/collection.h"

#include "lib/base/integer.h"
#include "tools/common/path.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static bool read_text(const char *text, collection *list)
{
    char path[] = "manifest-XXXXXX";
    int file = mkstemp(path);
    cr_assert(file >= 0 && dprintf(file, "%s", text) >= 0);
    close(file);
    bool good =
        collection_list((operands){(char *[]){path}, 1}, list) && collection_check_fingers(list);
    unlink(path);
    return good;
}

Test(manifest, reads_the_same_however_it_was_saved)
{
    static const char *const forms[] = {
        "path,finger,impression,resolution\n\"d/a,b.png\",9,1,569\nd/c.png,10,1,\n",
        "\"d/a,b.png\",9,1,569\nd/c.png,1.0E+01,1",
        "path,finger,notes,ppi\n\"d/a,b.png\",9,\"two\n\"\"lines\"\"\",569\nd/c.png,10,5\" "
        "wide\t\n",
        "notes\tpath\tfinger\tppi\n\td/a,b.png\t9\t569\nok\td/c.png\t10\n",
        "#notes\n# left, right\nd/c.png\t10\t1\nd/a,b.png\t9\t1\t569\n",
        "\xef\xbb\xbfsep=;\r\nMy prints;;;\r\n Finger ID ;File;Notes;Resolution "
        "(ppi);Impression\r\n"
        "10.0;d\\c.png;\"a \"\";\"\" b\";;1\r\n;;;;\r\n009;d/a,b.png;;569,0;1\r\n",
        "# prints\npath\tfinger\timpression\tdpi\nd/a,b.png\t9\t1\t569 dpi\n# "
        "more\nd/c.png\t10\t1\n"};
    for (size_t i = 0; i < RDZ_COUNT(forms); i++) {
        collection list;
        cr_assert(read_text(forms[i], &list) && list.count == 2, "form %zu", i);
        cr_expect_str_eq(list.entries[0].path, "d/a,b.png");
        cr_expect_str_eq(list.entries[0].finger, "9");
        cr_expect_str_eq(list.entries[1].path, "d/c.png");
        cr_expect_str_eq(list.entries[1].finger, "10");
        cr_expect(list.entries[0].ppi == 569 && list.entries[1].ppi == 0);
        collection_free(&list);
    }
}

Test(manifest, refuses_what_is_ambiguous)
{
    static const char *const forms[] = {"",
                                        "a.png,1,1,\"1,000\"\n",
                                        "a.png,1,1,1.000\n",
                                        "a.png,,1,500\n",
                                        "a.png,1,1\n\"b.png,1,2\n",
                                        "a,1,1\nb,1,2\nc,n/a,1\nd,2,1\ne,2,2\n",
                                        "a,b.png,1,1,500\n",
                                        "a.png,1,1\nb.png,01,1\n",
                                        "path,finger,finger,impression\na.png,1,2,1\n"};
    for (size_t i = 0; i < RDZ_COUNT(forms); i++) {
        collection list;
        cr_expect(!read_text(forms[i], &list), "form %zu", i);
        collection_free(&list);
    }
}

Test(manifest, tells_the_fingers_of_two_persons_apart)
{
    collection list;
    cr_assert(read_text("Subject,Finger,File\n1,2,a.png\n2,2,b.png\n01,2,c.png\n", &list));
    cr_assert_eq(list.finger_count, 2);
    cr_expect_str_eq(list.fingers[0].label, "1_2");
    cr_expect_eq(list.fingers[0].count, 2);
    cr_expect_str_eq(list.entries[1].path, "c.png");
    collection_free(&list);
}

static walk_answer remove_file(void *context, const walk_entry *entry)
{
    (void)context;
    return unlink(entry->path) == 0 ? WALK_SKIP : WALK_GO_ON;
}

Test(collection, groups_a_tree_by_folder_and_finger)
{
    static const char *const files[] = {"a/10_1.png", "a/9_10.png", "a/9_2.png",  "a/b/9_1.png",
                                        "a/README",   "a/.9_3.png", "a/notes.TXT"};
    char root[] = "tree-XXXXXX";
    cr_assert(mkdtemp(root) && chdir(root) == 0 && make_folders("a/b"));
    for (size_t i = 0; i < RDZ_COUNT(files); i++)
        fclose(fopen(files[i], "w"));
    cr_assert(symlink("..", "a/b/up") == 0 && symlink("nowhere", "a/.#lock") == 0);
    collection set;
    cr_assert(collection_list((operands){(char *[]){"a"}, 1}, &set));
    cr_assert(set.count == 4 && set.finger_count == 3);
    cr_expect(collection_check_fingers(&set));
    cr_expect_str_eq(set.entries[1].path, "a/9_10.png");
    cr_expect_str_eq(set.fingers[0].label, "a/9");
    cr_expect_str_eq(set.fingers[1].label, "a/10");
    cr_expect_str_eq(set.fingers[2].label, "a/b/9");
    cr_expect(set.fingers[0].count == 2 && set.fingers[2].first == 3);
    collection_free(&set);

    cr_assert(collection_list((operands){(char *[]){"a", "./a/", "a/b/up/9_2.png"}, 3}, &set));
    cr_expect(set.count == 4 && set.finger_count == 3 && collection_check_fingers(&set));
    collection_free(&set);
    cr_assert(collection_list((operands){(char *[]){"a/9_2.png", "./a/9_10.png"}, 2}, &set));
    cr_expect(set.count == 2 && set.finger_count == 1);
    cr_expect_str_eq(set.entries[0].source, set.entries[1].source);
    cr_expect_str_eq(set.fingers[0].label, "9");
    collection_free(&set);

    fclose(fopen("a/b/thumb.png", "w"));
    cr_assert(collection_list((operands){(char *[]){"a/b/9_1.png", "a/b/thumb.png"}, 2}, &set));
    cr_expect_str_eq(set.fingers[1].label, "thumb");
    cr_expect(!collection_check_fingers(&set));
    collection_free(&set);
    cr_expect(walk_tree("a", remove_file, NULL) && rmdir("a/b") == 0 && rmdir("a") == 0 &&
              chdir("..") == 0 && rmdir(root) == 0);
}

Test(names, compare_with_numbers_by_value)
{
    static const char *const sorted[] = {"",  "0",  "01", "1",   "1_2", "1_10",
                                         "2", "10", "a",  "a9b", "a10"};
    for (size_t i = 0; i < RDZ_COUNT(sorted); i++)
        for (size_t j = 0; j < RDZ_COUNT(sorted); j++) {
            int order = compare_names(sorted[i], sorted[j]);
            cr_expect((order < 0) == (i < j) && (order > 0) == (i > j), "%zu, %zu", i, j);
        }
}
