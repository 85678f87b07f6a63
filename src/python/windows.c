// A Python on Windows: its installation (CPython's PC/getpathp.c and venvlauncher.c), and how it
// searches for DLLs (Python/dynload_win.c, Lib/ctypes and conda's patches to them).
#include "base/path.h"
#include "base/regex.h"
#include "base/windows_path.h"
#include "loader/loader.h"
#include "python/conda.h"
#include "python/python.h"
#include "world/layout.h"

#include <string.h>

// "python3.11" for python311.dll, or NULL.
static const char *tag_among(struct arena *arena, text_list names)
{
    const char *digits = regex_first(arena, "(?i)^python([23]\\d+t?)(?:\\.dll|\\._pth)$",
                                     text_join(arena, names, "\n"));
    return digits ? text_format(arena, "python%c.%s", digits[0], digits + 1) : NULL;
}

static const char *tag_of(const struct world *world, const char *program)
{
    struct binary *binary = binary_at(world->tree, program);
    return binary ? tag_among(world->arena, binary_header(binary)->needed) : NULL;
}

// Up to 3.7.1, and in old virtualenvs, the file is a copy of the interpreter and not a launcher.
static void find_base(const struct world *world, const char *config, struct python *python)
{
    struct arena *arena = world->arena;
    const char *home = python_setting(arena, config, "home");
    python->prefix = text_is_set(home)
                         ? world_path(world, home)
                         : path_parent(arena, tree_find(world->tree, python->executable)->path);
    const char *base = path_join(arena, python->prefix, "python.exe");
    if (python->venv && !tag_of(world, python->executable) && binary_at(world->tree, base))
        python->program = base;
    else if (python->venv && !tag_of(world, python->executable))
        python->problem = text_format(arena, "`%s` starts `%s`, which %s", python->executable, base,
                                      tree_problem_text(world->tree, base));
    if (tree_is_folder(world->tree, python->prefix))
        python->prefix = tree_find(world->tree, python->prefix)->path;
    python->stdlib = path_join(arena, python->prefix, "Lib");
    struct version release =
        version_cut(version_parse(python_setting(arena, config, "version(?:_info)?")), 2);
    python->tag = tag_of(world, python->program);
    python->tag =
        python->tag ? python->tag : tag_among(arena, tree_list(world->tree, python->prefix));
    python->tag = python->tag ? python->tag : text_format(arena, "python%s", release.text);
}

// Until 2022 conda's builds of 3.8 and 3.9 kept the older search, which their ctypes shows.
static void read_conda_changes(const struct world *world, struct version release,
                               struct python *python)
{
    struct arena *arena = world->arena;
    const char *ctypes =
        tree_read_text(world->tree, arena, path_join(arena, python->stdlib, "ctypes/__init__.py"));
    bool is_unsure = !ctypes && version_below(release, version_parse("3.10"));
    if (is_unsure)
        doubt_add(arena, &python->doubts, python->prefix,
                  "this conda Python is taken to search PATH for DLLs, as those before 2022 do");
    if (is_unsure || text_contains(ctypes, "mode = LOAD_WITH_ALTERED_SEARCH_PATH"))
        python->module_flags = python->ctypes_flags = OPEN_ALTERED;
    else
        python->dll_folders = conda_windows_folders(arena, python->prefix);
    const char *modifies = world_variable(world, "CONDA_DLL_SEARCH_MODIFICATION_ENABLE");
    if (text_is_set(modifies) && !text_equal(modifies, "0") &&
        version_below(release, version_parse("3.11"))) {
        python->module_flags = python->ctypes_flags = OPEN_ALTERED;
        doubt_add(arena, &python->doubts, "CONDA_DLL_SEARCH_MODIFICATION_ENABLE",
                  "it makes Python search PATH too, in an order that is not followed");
    }
}

static void read_dll_search(const struct world *world, struct python *python)
{
    struct version release = version_parse(python->tag + strlen("python"));
    bool is_old = version_below(release, version_parse("3.8"));
    python->module_flags = is_old ? OPEN_ALTERED : OPEN_OWN_FOLDER | OPEN_SAFE_FOLDERS;
    python->ctypes_flags = is_old ? OPEN_STANDARD : python->module_flags;
    if (!is_old && tree_exists(world->tree, path_join(world->arena, python->prefix, "conda-meta")))
        read_conda_changes(world, release, python);
}

// An embedded Python lists its whole path in a file, and ignores the variables.
static bool read_fixed_path(const struct world *world, const char *flags, struct python *python)
{
    struct arena *arena = world->arena;
    text_list files = layout_find(world, python->prefix, "python[23]*._pth python._pth");
    if (!files.count)
        return false;
    text_list lines = regex_all(arena, "^\\h*([^#\\n]*[^#\\s])",
                                python_read_setting(world, files.items[0], &python->doubts));
    VEC_EACH (line, lines) {
        if (!text_starts_with(*line, "import "))
            python_add_entry(world, windows_path_resolve(arena, python->prefix, *line), python);
    }
    if (text_list_has(lines, "import site"))
        python_add_sites(world, flags, python);
    return true;
}

void python_read_on_windows(const struct world *world, struct python_start start,
                            const char *config, struct python *python)
{
    find_base(world, config, python);
    read_dll_search(world, python);
    const char *roaming = world_path_variable(world, "APPDATA");
    python->user_base = world_path_variable(world, "PYTHONUSERBASE");
    if (!python->user_base && roaming)
        python->user_base = path_join(world->arena, roaming, "Python");
    if (text_is_set(world_variable(world, "PYTHONHOME")) && !strpbrk(start.flags, "EI"))
        doubt_add(world->arena, &python->doubts, "PYTHONHOME", "it is not followed on Windows");
    if (!read_fixed_path(world, start.flags, python))
        python_compute_path(world, start, python);
}
