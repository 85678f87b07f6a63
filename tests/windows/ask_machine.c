// Prints what machine.h and the portable layer answer on Windows, a line for each answer.
// Usage: ask_machine QUESTION [WORD...]. A root of "-" is the whole machine.
#include "os/machine.h"
#include "os/windows/machine.h"
#include "world/tree.h"

#include <fnmatch.h>
#include <inttypes.h>

static struct arena arena;

static const char *root_named(const char *word)
{
    return text_equal(word, "-") ? NULL : word;
}

static void print_all(text_list lines)
{
    VEC_EACH (line, lines)
        puts(*line);
}

static void print_node(const struct node *node)
{
    static const char *const kinds[] = {"file", "folder", "link", "special"};
    if (node->presence != PRESENT)
        puts(node->presence == UNREADABLE ? "unreadable" : "absent");
    else if (node->kind == NODE_LINK)
        printf("link %s\n", node->link_target);
    else
        puts(kinds[node->kind]);
}

static void ask_tree(const char *question, const char *root, char **paths)
{
    struct tree tree = {&arena, .storage = machine_open_storage(&arena, root)};
    for (; *paths; paths++) {
        const struct node *node = tree_find_link(&tree, *paths);
        if (text_equal(question, "describe"))
            print_node(node);
        else if (text_equal(question, "identify"))
            printf("%" PRIu64 ":%" PRIu64 "\n", node->device, node->inode);
        else if (text_equal(question, "list"))
            print_all(text_list_sorted(&arena, tree_list(&tree, *paths)));
        else
            puts(tree_read_text(&tree, &arena, *paths));
    }
}

// Wine has no reparse points, so their data is given in hex.
static void ask_reparse(const char *root, const char *path, const char *hex)
{
    size_t size = strlen(hex) / 2;
    unsigned char *data = arena_alloc(&arena, size);
    for (size_t i = 0; i < size; i++)
        data[i] = strtol(text_copy(&arena, hex + 2 * i, 2), NULL, 16);
    struct node node = {PRESENT, NODE_FOLDER, .path = path};
    machine_follow_reparse(&arena, data, size, root, &node);
    print_node(&node);
}

static void ask_gpus(void)
{
    device_list gpus = {0};
    puts(machine_list_gpus(&arena, &gpus) ? "listed" : "no list");
    VEC_EACH (gpu, gpus)
        printf("%s %s\n", gpu->id, gpu->name ? gpu->name : "-");
}

// Each line of stdin is: flags, a pattern and a text, between tabs.
static void ask_fnmatch(void)
{
    for (char line[256]; fgets(line, sizeof(line), stdin);) {
        const char **fields = text_split(&arena, line, "\t\n").items;
        printf("%d\n", fnmatch(fields[1], fields[2], atoi(fields[0])));
    }
}

int wmain(int count, wchar_t **wide);

int wmain(int count, wchar_t **wide)
{
    char **words = arena_alloc(&arena, (count + 1) * sizeof(*words));
    for (int i = 0; i < count; i++)
        words[i] = machine_narrowed(&arena, wide[i], wcslen(wide[i]));
    if (text_equal(words[1], "gpus"))
        ask_gpus();
    else if (text_equal(words[1], "fnmatch"))
        ask_fnmatch();
    else if (text_equal(words[1], "environment"))
        print_all(machine_environment(&arena));
    else if (text_equal(words[1], "folders"))
        printf("%s\n%s\n", machine_working_folder(&arena), machine_home_folder(&arena));
    else if (text_equal(words[1], "reparse"))
        ask_reparse(root_named(words[2]), words[3], words[4]);
    else
        ask_tree(words[1], root_named(words[2]), words + 3);
    return 0;
}
