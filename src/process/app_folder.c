#include "process/app_folder.h"

#include "base/path.h"
#include "base/regex.h"
#include "knowledge/libraries.h"

enum { MAX_ENTRIES = 500000 };

struct member {
    const char *path;
    struct binary *binary;
    bool is_needed;
    bool uses_cuda;
    VEC(struct member *) users;
};

typedef VEC(struct member *) member_list;

struct walk {
    const struct world *world;
    struct app_folder *app;
    doubt_list *doubts;
    uint16_t machine; // of the tree; 0 if it does not show one
    member_list members;
    struct map by_path;
};

static const char *key_of(const struct world *world, const char *path)
{
    return world->system == SYSTEM_WINDOWS ? text_lowercase(world->arena, path_name(path))
                                           : path_name(path);
}

void app_folder_offer(const struct world *world, struct app_folder *app, const char *path)
{
    text_list *offers = map_get(&app->offers, key_of(world, path));
    if (!offers) {
        offers = ARENA_NEW(world->arena, text_list);
        map_put(world->arena, &app->offers, key_of(world, path), offers);
    }
    VEC_PUSH(world->arena, *offers, path);
}

const text_list *app_folder_offers(const struct world *world, const struct app_folder *app,
                                   const char *name)
{
    // Only on macOS can a launcher's variable override a path.
    return text_contains(name, "/") && world->system != SYSTEM_MACOS
               ? NULL
               : map_get(&app->offers, key_of(world, name));
}

static bool may_be_program(const struct world *world, const char *path, const struct node *file)
{
    if (world->system == SYSTEM_WINDOWS)
        return regex_first(world->arena, "(?i)\\.(exe|node|mexw64)\\z", path);
    return file->executable || !text_contains(path_name(path), ".") ||
           text_ends_with(path, ".node") || text_ends_with(path, ".mexa64");
}

// An interrupted copy leaves an empty file. Names in capitals are those of markers.
static bool is_emptied_program(const struct world *world, const char *path, const struct node *file,
                               const struct executable *header)
{
    return !header->source->size &&
           regex_first(world->arena, file->executable ? "\\A([^.]*[a-z][^.]*)\\z" : "(\\.exe)\\z",
                       path_name(path));
}

// A file that cannot be read may be the very one that uses CUDA. `header` may be NULL.
static void doubt_file(struct walk *walk, const char *path, const struct node *file,
                       const struct executable *header)
{
    const struct world *world = walk->world;
    struct arena *arena = world->arena;
    bool named_as_library = library_is_named_for(world->system, path_name(path));
    if (!header) {
        bool is_lost = file->presence == UNREADABLE || file->was_refused;
        if (is_lost || named_as_library)
            (is_lost ? doubt_add_vital : doubt_add)(
                arena, walk->doubts, path,
                text_format(arena, "it %s", tree_problem_text(world->tree, path)));
        return;
    }
    // A text file named libx.so is a script for the linker.
    if (header->elf.status == ELF_OTHER_CLASS ||
        regex_first(arena, "^\\h*(GROUP|INPUT) ?\\(",
                    named_as_library && header->source->size < 4096
                        ? tree_read_text(world->tree, arena, path)
                        : NULL))
        return;
    bool is_lost =
        header->is_damaged || is_emptied_program(world, path, file, header) ||
        (!header->has_format && regex_first(arena, "(?i)\\.(so[.\\d]*|dll|pyd|dylib)\\z", path));
    if (is_lost || named_as_library)
        (is_lost ? doubt_add_vital : doubt_add)(
            arena, walk->doubts, path,
            text_format(arena, "it is %s", executable_problem_on(header, world->system)));
}

static void visit_file(struct walk *walk, const char *path, struct node *file)
{
    const struct world *world = walk->world;
    bool named_as_library = library_is_named_for(world->system, path_name(path));
    if (named_as_library && tree_exists(world->tree, path))
        app_folder_offer(world, walk->app, path);
    if (file->kind == NODE_LINK || !(named_as_library || may_be_program(world, path, file)))
        return;
    struct binary *binary = binary_of(world->tree, file);
    const struct executable *header = binary ? binary_header(binary) : NULL;
    if (tree_read_error_at(world->tree, path))
        return;
    if (!header || executable_problem_on(header, world->system)) {
        doubt_file(walk, path, file, header);
    } else if (walk->machine
                   ? header->machine == walk->machine
                   : header->machine == MACHINE_X86_64 || header->machine == MACHINE_AARCH64) {
        if (header->elf.lacks_its_end)
            doubt_add_vital(world->arena, walk->doubts, path, "it is cut short");
        struct member *member = ARENA_NEW(world->arena, struct member);
        *member = (struct member){.path = path, .binary = binary};
        VEC_PUSH(world->arena, walk->members, member);
        map_put(world->arena, &walk->by_path, path, member);
    }
}

// Links to folders are not followed, so the walk cannot circle or leave the application.
static const char *walk_folders(struct walk *walk)
{
    const struct world *world = walk->world;
    text_list folders = {0};
    VEC_PUSH(world->arena, folders, walk->app->path);
    size_t entries = 0;
    for (size_t i = 0, depth = 0, level_end = 1; i < folders.count; i++) {
        if (i == level_end) {
            level_end = folders.count;
            depth++;
        }
        if (depth > TREE_MAX_WALK_DEPTH)
            return text_format(world->arena,
                               "`%s` passes the limit of %d folders within one another",
                               walk->app->path, TREE_MAX_WALK_DEPTH);
        text_list names = tree_list(world->tree, folders.items[i]);
        entries += names.count;
        if (entries > MAX_ENTRIES)
            return text_format(world->arena,
                               "`%s` holds more than %d files; name a folder inside it",
                               walk->app->path, MAX_ENTRIES);
        if (tree_hides(world->tree, folders.items[i]) &&
            !tree_read_error_at(world->tree, folders.items[i]))
            (text_ends_with(folders.items[i], "/lost+found") ? doubt_add : doubt_add_vital)(
                world->arena, walk->doubts, folders.items[i], "it cannot be read by this user");
        names = text_list_sorted(world->arena, names);
        VEC_EACH (name, names) {
            const char *path = path_join(world->arena, folders.items[i], *name);
            struct node *node = tree_find_link(world->tree, path);
            if (node->presence == ABSENT)
                doubt_add_vital(world->arena, walk->doubts, path,
                                "it is gone, or its path is too long");
            else if (node->presence != PRESENT || node->kind != NODE_FOLDER)
                visit_file(walk, path, node);
            else if (!text_equal(path, "/proc") && !text_equal(path, "/sys") &&
                     !text_equal(path, "/dev"))
                VEC_PUSH(world->arena, folders, path);
        }
    }
    return NULL;
}

// A linked-in runtime imports dlmopen(). The header rules that out for most files.
static bool may_hold_runtime(struct binary *binary)
{
    enum { SMALLEST_RUNTIME_BYTES = 256 << 10 };
    const struct elf *elf = &binary_header(binary)->elf;
    bool has_libdl = text_list_has(elf->needed, "libdl.so.2");
    VEC_EACH (need, elf->version_needs)
        has_libdl |= text_equal(need->name, "GLIBC_2.34");
    return binary_header(binary)->is_program ||
           (has_libdl && elf->source->size >= SMALLEST_RUNTIME_BYTES &&
            binary_imports_name(binary, "dlmopen"));
}

bool binary_uses_cuda(struct arena *arena, struct binary *binary)
{
    VEC_EACH (name, binary_header(binary)->needed) {
        if (component_for_stem(library_stem(arena, path_name(*name))))
            return true;
    }
    VEC_EACH (name, binary_header(binary)->pe.delayed) {
        if (component_for_stem(library_stem(arena, *name)))
            return true;
    }
    if (binary_identity(binary)->component || binary_has_device_code(binary))
        return true;
    return may_hold_runtime(binary) && binary_static_cudart(binary)->present;
}

const char *back_end_family(struct arena *arena, const char *path)
{
    static const char variant[] =
        "(?i)(?<![a-z])(?:cuda|cu|sm)(?:[-_]?(?:v|jetpack))?[-_]?\\d+(?:[._]\\d+)*(?:_avx\\d*)?";
    const char *before = regex_first(arena, text_format(arena, "(?s)\\A(.*)%s", variant), path);
    const char *after = regex_first(arena, text_format(arena, "(?s)\\A.*%s(.*)", variant), path);
    return before && after ? text_format(arena, "%s*%s", before, after) : NULL;
}

static void link_members(struct walk *walk)
{
    struct arena *arena = walk->world->arena;
    VEC_EACH (user, walk->members) {
        VEC_EACH (name, binary_header((*user)->binary)->needed) {
            const text_list *offers = app_folder_offers(walk->world, walk->app, path_name(*name));
            for (size_t i = 0; offers && i < offers->count; i++) {
                struct member *needed =
                    map_get(&walk->by_path, tree_find(walk->world->tree, offers->items[i])->path);
                if (needed && needed != *user) {
                    needed->is_needed = true;
                    VEC_PUSH(arena, needed->users, *user);
                }
            }
        }
    }
}

static void mark_cuda_users(struct walk *walk)
{
    struct arena *arena = walk->world->arena;
    member_list marked = {0};
    VEC_EACH (member, walk->members) {
        (*member)->uses_cuda = binary_uses_cuda(arena, (*member)->binary);
        if ((*member)->uses_cuda)
            VEC_PUSH(arena, marked, *member);
    }
    for (size_t i = 0; i < marked.count; i++) {
        VEC_EACH (user, marked.items[i]->users) {
            if (!(*user)->uses_cuda)
                VEC_PUSH(arena, marked, *user);
            (*user)->uses_cuda = true;
        }
    }
}

const char *app_folder_read(const struct world *world, const char *path, struct app_folder *app,
                            text_list *programs, doubt_list *doubts)
{
    struct walk walk = {world, app, doubts, .machine = loader_native_machine(world)};
    *app = (struct app_folder){.path = path};
    const char *error = walk_folders(&walk);
    if (error)
        return error;
    link_members(&walk);
    mark_cuda_users(&walk);
    text_list stand_ins = {0};
    VEC_EACH (member, walk.members) {
        const struct identity *identity = binary_identity((*member)->binary);
        if ((*member)->uses_cuda && !(*member)->is_needed && !identity->component)
            VEC_PUSH(world->arena, *programs, (*member)->path);
        if (identity_is(identity, "cudart") || ((*member)->uses_cuda && !identity->component))
            VEC_PUSH(world->arena, stand_ins, (*member)->path);
    }
    // None stands alone if the runtime is opened by name, or if its users need one another.
    if (!programs->count)
        *programs = stand_ins;
    return NULL;
}
