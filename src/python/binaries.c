#include "python/binaries.h"

#include "base/path.h"
#include "base/regex.h"
#include "knowledge/libraries.h"
#include "packages/record.h"

#include <string.h>

enum { MAX_DEPTH = 3 };

struct reading {
    const struct world *world;
    struct packages *packages;
    const char *site;
    struct map listed; // the site's folders that a RECORD has
};

static bool is_library(const struct world *world, const char *name)
{
    return library_is_named_for(world->system, name) &&
           (world->system != SYSTEM_LINUX || text_ends_with(name, ".so") ||
            text_matches_glob(name, "*.so.*[0-9]"));
}

static void add_binary(struct reading *reading, const char *info, const char *path, uint64_t size)
{
    struct arena *arena = reading->world->arena;
    const char *name = text_copy(arena, path, strcspn(path, "/."));
    // Beside NVIDIA's libraries, its namespace holds Python packages such as DALI.
    if (text_equal(name, "nvidia")) {
        const char *inner =
            regex_first(arena, "\\A(nvidia/(?!cu\\d|cuda_)\\w+)/(?!lib(?:64)?/|bin/)", path);
        name = inner ? inner : name;
    }
    struct package *package = map_get(&reading->packages->by_name, name);
    if (!package) {
        package = ARENA_NEW(arena, struct package);
        *package = (struct package){name, reading->site, .info = info};
        map_put(arena, &reading->packages->by_name, name, package);
        VEC_PUSH(arena, reading->packages->list, package);
    }
    // A package earlier on sys.path hides this one; `nvidia` alone is spread over several sites.
    if (package->site == reading->site || text_equal(name, "nvidia"))
        VEC_PUSH(arena, package->binaries,
                 (struct package_binary){path_join(arena, reading->site, path), size});
}

// Of two distributions that list one file, either may have written it.
static void add_script(struct reading *reading, const char *info, const char *name, uint64_t size)
{
    struct arena *arena = reading->world->arena;
    const char *path = path_join(arena, reading->site, name);
    struct listed_script *earlier = map_get(&reading->packages->scripts, path);
    if (earlier && earlier->size <= size) {
        earlier->rival = info;
        return;
    }
    struct listed_script *script = ARENA_NEW(arena, struct listed_script);
    *script = (struct listed_script){info, size, earlier ? earlier->info : NULL};
    map_put(arena, &reading->packages->scripts, path, script);
}

static void read_entry(struct reading *reading, const char *info, const struct record_entry *entry,
                       size_t top_length)
{
    const char *inner = entry->path + top_length;
    bool is_script =
        text_starts_with(inner, "/__init__.py,") || text_starts_with(inner, "/version.py,");
    // Most paths end in .py, .pyc or .h, and are done with at this test.
    if (!is_script && (!entry->length || strchr("./", *entry->path) ||
                       strchr("ych", entry->path[entry->length - 1])))
        return;
    const char *path = text_copy(reading->world->arena, entry->path, entry->length);
    if (is_script)
        add_script(reading, info, path, record_size(entry));
    else if (*entry->rest && *entry->rest != '\n' && is_library(reading->world, path_name(path)))
        add_binary(reading, info, path, record_size(entry));
}

static void read_record(struct reading *reading, const char *info)
{
    struct arena *arena = reading->world->arena;
    struct arena scratch = {0};
    const char *text =
        (const char *)tree_read(reading->world->tree, &scratch, path_join(&scratch, info, "RECORD"))
            .data;
    const char *top = "";
    size_t top_length = 0;
    for (struct record_entry entry; record_next(&text, &entry);) {
        if (!top_length || strncmp(entry.path, top, top_length) != 0 ||
            entry.path[top_length] != '/') {
            const char *slash = memchr(entry.path, '/', entry.length);
            top_length = slash ? (size_t)(slash - entry.path) : entry.length;
            top = text_copy(arena, entry.path, top_length);
            map_put(arena, &reading->listed, top, (void *)info);
        }
        read_entry(reading, info, &entry, top_length);
    }
    arena_deinit(&scratch);
}

static void walk(struct reading *reading, const char *path, int depth)
{
    const struct world *world = reading->world;
    const char *name = path_name(path);
    const char *whole = path_join(world->arena, reading->site, path);
    if (is_library(world, name)) {
        struct node *file = tree_find(world->tree, whole);
        struct binary *binary = binary_of(world->tree, file);
        if (binary || file->was_refused || file->presence == UNREADABLE)
            add_binary(reading, NULL, path, binary ? binary_header(binary)->source->size : 0);
    } else if (depth < MAX_DEPTH && !text_equal(name, "__pycache__") &&
               (!text_contains(name, ".") || text_ends_with(name, ".libs"))) {
        text_list names = tree_list(world->tree, whole);
        if (!names.count && tree_hides(world->tree, whole) &&
            !tree_read_error_at(world->tree, whole))
            doubt_add_vital(world->arena, &reading->packages->doubts, whole,
                            "it cannot be read by this user");
        VEC_EACH (inner, names)
            walk(reading, path_join(world->arena, path, *inner), depth + 1);
    }
}

static void read_site(struct reading *reading, bool is_site)
{
    const struct world *world = reading->world;
    text_list names = text_list_sorted(world->arena, tree_list(world->tree, reading->site));
    VEC_EACH (name, names) {
        if (text_ends_with(*name, ".dist-info"))
            read_record(reading, path_join(world->arena, reading->site, *name));
    }
    VEC_EACH (name, names) {
        if (map_get(&reading->listed, *name))
            continue;
        // Any other entry may be a project's whole folder, data and all.
        if (is_site || is_library(world, *name) ||
            tree_exists(world->tree,
                        text_format(world->arena, "%s/%s/__init__.py", reading->site, *name)))
            walk(reading, *name, 0);
    }
}

void python_read_packages(const struct world *world, const struct python *python,
                          struct packages *packages)
{
    const char *key =
        text_format(world->arena, "packages %s", text_join(world->arena, python->path, "\n"));
    const struct packages *known = map_get(tree_memos(world->tree), key);
    *packages = known ? *known : (struct packages){0};
    if (known)
        return;
    map_put(world->arena, tree_memos(world->tree), key, packages);
    VEC_EACH (entry, python->path) {
        bool is_site = text_list_has(python->sites, *entry);
        bool is_pythons_own =
            text_equal(*entry, python->stdlib) || text_ends_with(*entry, "/lib-dynload");
        // On Windows the prefix itself counts as a site.
        if (world->system == SYSTEM_WINDOWS &&
            (text_equal(*entry, python->prefix) || text_equal(*entry, python->venv)))
            continue;
        if (is_site || !(is_pythons_own || *entry == python->start_folder))
            read_site(&(struct reading){world, packages, .site = *entry}, is_site);
    }
    VEC_EACH (package, packages->list) {
        bool lends = false;
        VEC_EACH (file, (*package)->binaries)
            lends = lends || library_name_starts(file->path, "lib");
        if (lends)
            VEC_PUSH(world->arena, packages->lenders, *package);
    }
}
