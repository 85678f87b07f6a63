// Which installation an interpreter belongs to (CPython's Modules/getpath.py, PEP 405).
#include "base/path.h"
#include "base/regex.h"
#include "python/python.h"

#include <string.h>
#include <strings.h>

bool python_is_interpreter_name(const char *name)
{
    struct arena scratch = {0};
    bool is_python = regex_first(
        &scratch, "\\A((?:platform-)?python[\\d.]*[dmt]*(?:-dbg)?|(?i)pythonw?[\\d.]*t?\\.exe)\\z",
        name);
    arena_deinit(&scratch);
    return is_python;
}

bool python_runs_command(const struct python *python)
{
    return python->script && !text_ends_with(python->script, ".py") &&
           (text_matches_glob(python->script, "*/bin/*") ||
            text_matches_glob(python->script, "*/Scripts/*")) &&
           !text_ends_with(python->script, ".ipynb");
}

const char *python_read_setting(const struct world *world, const char *path, doubt_list *doubts)
{
    if (tree_find_link(world->tree, path)->presence != PRESENT)
        return NULL;
    struct cursor bytes = tree_read(world->tree, world->arena, path);
    if (!bytes.overrun && !memchr(bytes.data, '\0', bytes.size))
        return tree_read_text(world->tree, world->arena, path);
    // Python passes over a .pth file that leads nowhere, as an uninstall may leave one.
    bool is_passed_over = text_ends_with(path, ".pth") && !tree_exists(world->tree, path);
    (is_passed_over ? doubt_add : doubt_add_vital)(
        world->arena, doubts, path,
        bytes.overrun ? text_format(world->arena, "it %s", tree_problem_text(world->tree, path))
                      : "it is not UTF-8 text (saved as UTF-16?), so it was left out");
    return NULL;
}

const char *python_setting(struct arena *arena, const char *config, const char *key)
{
    return regex_first(arena, text_format(arena, "(?i)^\\h*%s\\h*=\\h*(.*\\S|)", key), config);
}

static const char *read_venv(const struct world *world, struct python *python)
{
    const char *folder = python->executable;
    for (int level = 0; level < 2; level++) {
        folder = path_parent(world->arena, folder);
        const char *path = path_join(world->arena, folder, "pyvenv.cfg");
        if (tree_find_link(world->tree, path)->presence == PRESENT) {
            python->venv = level ? folder : path_parent(world->arena, folder);
            return python_read_setting(world, path, &python->doubts);
        }
    }
    return NULL;
}

// conda links lib/python3.1 to lib/python3.13, so the name that counts is the resolved one.
static const char *tag_in(const struct world *world, const char *prefix)
{
    text_list folders = tree_glob(world->tree, prefix, "lib*/python[23].*[0-9t]");
    if (!folders.count)
        return NULL;
    const char *folder = folders.items[folders.count - 1];
    const char *resolved = path_name(tree_find(world->tree, folder)->path);
    return text_starts_with(resolved, "python") ? resolved : path_name(folder);
}

static const char *find_tag(const struct world *world, const struct python *python,
                            const char *config)
{
    struct arena *arena = world->arena;
    const char *resolved = tree_find(world->tree, python->executable)->path;
    const char *tag = regex_first(arena, "(python\\d\\.\\d+t?)", path_name(resolved));
    struct version version = version_parse(python_setting(arena, config, "version(?:_info)?"));
    if (!tag && python->venv)
        tag = tag_in(world, python->venv);
    if (!tag && version.count >= 2)
        tag = text_format(arena, "python%s", version_cut(version, 2).text);
    if (!tag)
        tag = tag_in(world, path_parent(arena, path_parent(arena, resolved)));
    return tag ? tag : "python";
}

static bool find_prefix_above(const struct world *world, const char *folder, struct python *python)
{
    for (;; folder = path_parent(world->arena, folder)) {
        static const char *const libs[] = {"lib", "lib64"};
        for (size_t i = 0; i < COUNT_OF(libs); i++) {
            const char *stdlib =
                path_join(world->arena, folder, path_join(world->arena, libs[i], python->tag));
            if (tree_exists(world->tree, path_join(world->arena, stdlib, "os.py"))) {
                python->prefix = folder;
                python->stdlib = stdlib;
                return true;
            }
        }
        if (strrchr(folder, '/') == folder)
            return false;
    }
}

// getpath.py also knows the standard library by its compiled or zipped form.
static void doubt_lost_library(const struct world *world, struct python *python)
{
    size_t gaps = tree_gaps(world->tree).count;
    bool is_there = binary_at(world->tree, path_join(world->arena, python->stdlib, "os.py")) ||
                    tree_glob(world->tree, python->stdlib, "os.pyc").count ||
                    tree_glob(world->tree, python->prefix, "lib/python[23]*.zip").count;
    if (!tree_excuse_gaps(world->tree, gaps) && !is_there)
        doubt_add_vital(world->arena, &python->doubts, python->executable,
                        python->venv ? "the Python that this environment was made from is gone "
                                       "or cannot be read; make the environment again"
                                     : "its standard library is gone or cannot be read");
}

// Without its pyvenv.cfg an environment's Python is only the base's, and sees none of its packages.
static void doubt_lost_config(const struct world *world, struct python *python)
{
    struct arena *arena = world->arena;
    const char *folder = path_parent(arena, path_parent(arena, python->executable));
    if (text_equal(folder, python->prefix) ||
        regex_first(arena, "(\\A/|[/.]local|/usr)\\z", folder))
        return;
    size_t gaps = tree_gaps(world->tree).count;
    const char *site = text_format(arena, "%s/lib/%s/site-packages", folder, python->tag);
    bool is_lost = tree_is_folder(world->tree, site);
    VEC_EACH (seen, python->sites)
        is_lost &= tree_find(world->tree, *seen) != tree_find(world->tree, site);
    if (!tree_excuse_gaps(world->tree, gaps) && is_lost)
        doubt_add_vital(arena, &python->doubts, folder,
                        "it has no `pyvenv.cfg`, so its Python does not see its packages");
}

void python_read(const struct world *world, struct python_start start, struct python *python)
{
    struct arena *arena = world->arena;
    *python = (struct python){
        .executable = start.executable, .program = start.executable, .script = start.script};
    const char *config = read_venv(world, python);
    const char *shares = python_setting(arena, config, "include-system-site-packages");
    python->sees_base_packages = !shares || strcasecmp(shares, "true") == 0;
    if (world->system == SYSTEM_WINDOWS) {
        python_read_on_windows(world, start, config, python);
        return;
    }
    python->tag = find_tag(world, python, config);

    const char *own_folder = path_parent(arena, tree_find(world->tree, python->executable)->path);
    const char *home = python_setting(arena, config, "home");
    const char *forced = strpbrk(start.flags, "EI") ? NULL : world_variable(world, "PYTHONHOME");
    if (text_is_set(forced))
        home = path_join(arena, world_path(world, text_split(arena, forced, ":").items[0]), "bin");
    if (!(text_is_set(home) && find_prefix_above(world, world_path(world, home), python)) &&
        !find_prefix_above(world, own_folder, python)) {
        python->prefix = path_parent(arena, own_folder);
        python->stdlib = path_join(arena, python->prefix, path_join(arena, "lib", python->tag));
    }
    doubt_lost_library(world, python);
    if (text_is_set(forced) && !path_is_under(home, python->prefix))
        doubt_add_vital(arena, &python->doubts, "PYTHONHOME",
                        "it names no standard library, so Python may not start; it was left out");
    python_compute_path(world, start, python);
    if (!python->venv && !strchr(start.flags, 'S'))
        doubt_lost_config(world, python);
}
