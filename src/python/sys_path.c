// sys.path, in the order in which CPython's site.py builds it, with Debian's and Red Hat's patches.
#include "base/path.h"
#include "base/regex.h"
#include "base/windows_path.h"
#include "python/python.h"

#include <string.h>

enum { MAX_PATH_ENTRIES = 10000 };

// Start-up code of packaging tools, which is known to load no library.
static const char *const FAMILIAR_PTH_FILES[] = {
    "distutils-precedence.pth",
    "_virtualenv.pth",
    "*-nspkg.pth",
    "__editable__*.pth",
    "easy-install.pth",
    "*coverage*.pth",
    "pytest-cov.pth",
    "_cuda_bindings_redirector.pth",
    "_numba_cuda_redirector.pth",
};

bool python_add_entry(const struct world *world, const char *path, struct python *python)
{
    if (++python->entries_tried > MAX_PATH_ENTRIES && !python->problem)
        python->problem =
            text_format(world->arena, "`%s` passes the limit of %d entries of sys.path",
                        python->executable, MAX_PATH_ENTRIES);
    return python->entries_tried <= MAX_PATH_ENTRIES && tree_exists(world->tree, path) &&
           map_add_once(world->arena, &python->on_path, &python->path, path);
}

static void read_pth_file(const struct world *world, const char *path, struct python *python)
{
    struct arena *arena = world->arena;
    bool familiar = false;
    for (size_t i = 0; i < COUNT_OF(FAMILIAR_PTH_FILES); i++)
        familiar |= text_matches_glob(path_name(path), FAMILIAR_PTH_FILES[i]);
    const char *site = path_parent(arena, path);
    text_list lines =
        regex_all(arena, "^(?!#)(.*\\S)", python_read_setting(world, path, &python->doubts));
    VEC_EACH (line, lines) {
        if (python->problem)
            return;
        if (!text_matches_glob(*line, "import[ \t]*"))
            python_add_entry(world,
                             world->system == SYSTEM_WINDOWS
                                 ? windows_path_resolve(arena, site, *line)
                                 : path_join(arena, site, *line),
                             python);
        else if (!familiar)
            doubt_add(arena, &python->doubts, path,
                      "it runs code at start-up, which might change what loads");
    }
}

static void add_site(const struct world *world, const char *site, struct python *python)
{
    // A home folder that is another user's is usual in a container, and Python passes it over.
    bool is_anothers = !tree_exists(world->tree, site) && !path_is_under(site, python->prefix) &&
                       !(python->venv && path_is_under(site, python->venv));
    if (tree_hides(world->tree, site))
        (is_anothers ? doubt_add : doubt_add_vital)(world->arena, &python->doubts, site,
                                                    "it cannot be read by this user");
    if (!tree_is_folder(world->tree, site))
        return;
    VEC_EACH (earlier, python->sites) {
        if (tree_find(world->tree, *earlier) == tree_find(world->tree, site))
            return;
    }
    python_add_entry(world, site, python);
    VEC_PUSH(world->arena, python->sites, site);
    text_list files = tree_glob(world->tree, site, "*.pth");
    VEC_EACH (file, files)
        read_pth_file(world, *file, python);
}

static void add_site_in(const struct world *world, const char *prefix, const char *lib,
                        const char *name, struct python *python)
{
    add_site(world,
             path_join(world->arena, prefix,
                       text_format(world->arena, "%s/%s/%s", lib, python->tag, name)),
             python);
}

static void add_windows_sites(const struct world *world, const char *prefix, struct python *python)
{
    add_site(world, prefix, python);
    add_site(world, path_join(world->arena, prefix, "Lib/site-packages"), python);
}

static void add_base_sites(const struct world *world, struct python *python)
{
    struct arena *arena = world->arena;
    const char *prefix = python->prefix;
    if (world->system == SYSTEM_WINDOWS) {
        add_windows_sites(world, prefix, python);
        return;
    }
    if (world->system == SYSTEM_MACOS && path_is_under(prefix, "/System"))
        add_site(
            world,
            text_format(arena, "/Library/Python/%s/site-packages", python->tag + strlen("python")),
            python);
    const char *site_py =
        tree_read_text(world->tree, arena, path_join(arena, python->stdlib, "site.py"));
    if (text_contains(site_py, "RPM_BUILD_ROOT") && !python->venv) {
        add_site_in(world, prefix, "local/lib64", "site-packages", python);
        add_site_in(world, prefix, "local/lib", "site-packages", python);
    }
    bool is_debian = text_contains(site_py, "dist-packages");
    if (!is_debian || python->venv) {
        add_site(world, path_join(arena, python->stdlib, "site-packages"), python);
        add_site_in(world, prefix, "lib", "site-packages", python);
    }
    if (is_debian || !site_py) {
        add_site_in(world, prefix, "local/lib", "dist-packages", python);
        if (text_starts_with(python->tag, "python3"))
            add_site(world, path_join(arena, prefix, "lib/python3/dist-packages"), python);
        add_site_in(world, prefix, "lib", "dist-packages", python);
    }
}

static void add_user_site(const struct world *world, const char *flags, struct python *python)
{
    bool reads_variables = !strpbrk(flags, "EI");
    const char *base = world_variable(world, "PYTHONUSERBASE");
    if (strpbrk(flags, "sI") ||
        (reads_variables && text_is_set(world_variable(world, "PYTHONNOUSERSITE"))))
        return;
    const char *release = python->tag + strlen("python");
    if (world->system == SYSTEM_WINDOWS) {
        if (python->user_base)
            add_site(world,
                     text_format(world->arena, "%s/Python%s/site-packages", python->user_base,
                                 text_squeeze(world->arena, release)),
                     python);
    } else if (text_contains(python->prefix, "Python.framework/") && world_home(world))
        add_site(world,
                 text_format(world->arena, "%s/Library/Python/%s/lib/python/site-packages",
                             world_home(world), release),
                 python);
    else if (text_is_set(base))
        add_site_in(world, world_path(world, base), "lib", "site-packages", python);
    else if (world_home(world))
        add_site_in(world, world_home(world), ".local/lib", "site-packages", python);
}

static void note_customization(const struct world *world, const char *module, struct python *python)
{
    const char *path = python_find_module(world, python, module);
    const char *script = path ? tree_read_text(world->tree, world->arena, path) : NULL;
    // Debian's own only installs a crash reporter.
    if (path && !text_contains(script, "apport_python_hook"))
        doubt_add(world->arena, &python->doubts, path,
                  "it runs code at start-up, which might change what loads");
    if (text_contains(script, "add_dll_directory"))
        python->adds_folders = path;
}

void python_compute_path(const struct world *world, struct python_start start,
                         struct python *python)
{
    struct arena *arena = world->arena;
    bool reads_variables = !strpbrk(start.flags, "EI");
    if (!strpbrk(start.flags, "IP") &&
        !(reads_variables && text_is_set(world_variable(world, "PYTHONSAFEPATH")))) {
        python->start_folder = start.script
                                   ? path_parent(arena, tree_find(world->tree, start.script)->path)
                               : start.project ? start.project
                                               : world->working_folder;
        python_add_entry(world, python->start_folder, python);
    }
    text_list extra =
        text_split(arena, reads_variables ? world_variable(world, "PYTHONPATH") : NULL,
                   SYSTEMS[world->system].separator);
    VEC_EACH (folder, extra)
        python_add_entry(world, world_path(world, *folder), python);
    python_add_entry(world, python->stdlib, python);
    python_add_entry(world, path_join(arena, python->stdlib, "lib-dynload"), python);
    if (!strchr(start.flags, 'S'))
        python_add_sites(world, start.flags, python);
}

void python_add_sites(const struct world *world, const char *flags, struct python *python)
{
    if (python->venv && world->system == SYSTEM_WINDOWS) {
        add_windows_sites(world, python->venv, python);
    } else if (python->venv) {
        add_site_in(world, python->venv, text_contains(python->stdlib, "/lib64/") ? "lib64" : "lib",
                    "site-packages", python);
        add_site_in(world, python->venv, "lib", "site-packages", python);
    }
    if (python->sees_base_packages) {
        size_t earlier = python->sites.count;
        add_user_site(world, flags, python);
        python->user_site = python->sites.count > earlier ? python->sites.items[earlier] : NULL;
        add_base_sites(world, python);
    }
    note_customization(world, "sitecustomize", python);
    note_customization(world, "usercustomize", python);
}

const char *python_find_editable(const struct world *world, const struct python *python,
                                 const char *name)
{
    struct arena *arena = world->arena;
    VEC_EACH (site, python->sites) {
        text_list finders = tree_glob(world->tree, *site, "__editable___*_finder.py");
        VEC_EACH (finder, finders) {
            const char *folder =
                regex_first(arena, text_format(arena, "^MAPPING\\b.*'%s': '(/[^']*)'", name),
                            tree_read_text(world->tree, arena, *finder));
            if (folder && tree_exists(world->tree, folder))
                return folder;
        }
    }
    return NULL;
}

const char *python_find_module(const struct world *world, const struct python *python,
                               const char *name)
{
    struct arena *arena = world->arena;
    VEC_EACH (entry, python->path) {
        const char *folder = path_join(arena, *entry, name);
        const char *file = text_format(arena, "%s.py", folder);
        enum presence package =
            tree_find(world->tree, path_join(arena, folder, "__init__.py"))->presence;
        if (package == PRESENT || (package == UNREADABLE && tree_exists(world->tree, folder)))
            return folder;
        if (tree_exists(world->tree, file))
            return file;
    }
    return python_find_editable(world, python, name);
}

bool python_has_module(const struct world *world, const struct python *python, const char *name)
{
    bool has_it = python_find_module(world, python, name);
    size_t gaps = tree_gaps(world->tree).count;
    for (size_t i = 0; !has_it && i < python->path.count; i++) {
        const char *entry = python->path.items[i];
        has_it = tree_is_file(world->tree, entry) ||
                 tree_is_folder(world->tree, path_join(world->arena, entry, name)) ||
                 tree_glob(world->tree, entry, text_format(world->arena, "%s.*[od]", name)).count;
    }
    return tree_excuse_gaps(world->tree, gaps) || has_it;
}
