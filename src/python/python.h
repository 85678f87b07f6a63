// A Python installation and its sys.path, worked out from files as CPython's getpath.py and
// site.py would.
#pragma once

#include "loader/load_map.h"

struct python {
    // The path by which it is started, which decides whether it is in a venv.
    const char *executable;
    // The file that runs. On Windows, a venv's own python.exe only starts that of its base.
    const char *program;
    // The script that it is started with, or NULL.
    const char *script;
    // Its name in paths, such as "python3.11".
    const char *tag;
    // This is NULL outside a virtual environment.
    const char *venv;
    // The prefix of the base installation.
    const char *prefix;
    const char *stdlib;
    bool sees_base_packages;
    // The script's folder or the working folder, if that is on sys.path.
    const char *start_folder;
    // This is NULL if the user site is not on sys.path.
    const char *user_site;
    // This is sys.path, without the entries that do not exist.
    text_list path;
    struct map on_path;
    size_t entries_tried;
    // These are the entries that are site directories.
    text_list sites;
    // This is known only on Windows, and may be NULL there too.
    const char *user_base;
    // The flags with which `import` opens a file.
    unsigned module_flags;
    unsigned ctypes_flags;
    // The folders for DLLs that it adds when it starts.
    text_list dll_folders;
    // A script that adds further folders for DLLs at start-up, or NULL.
    const char *adds_folders;
    // Why it cannot be examined, or NULL.
    const char *problem;
    doubt_list doubts;
};

struct python_start {
    const char *executable;
    // This is NULL for an interactive start.
    const char *script;
    // The letters of its options, as on a #! line.
    const char *flags;
    // The module of `python -m`, or NULL.
    const char *module;
    // The folder of a project, any of whose scripts may be started; or NULL.
    const char *project;
};

bool python_is_interpreter_name(const char *name);
void python_read(const struct world *world, struct python_start start, struct python *python);

// The folder of a package or the file of a module, as `import` would choose it; NULL if none.
const char *python_find_module(const struct world *world, const struct python *python,
                               const char *name);
// An editable install by setuptools maps names to folders in a finder, which is asked last.
const char *python_find_editable(const struct world *world, const struct python *python,
                                 const char *name);
// Whether its script is a command that a package has installed, such as `torchrun`.
bool python_runs_command(const struct python *python);
// Whether anything on sys.path has that name: also an extension module, or a folder without
// __init__.py.
bool python_has_module(const struct world *world, const struct python *python, const char *name);

// For python_read(). `config` is the venv's, and may be NULL.
void python_read_on_windows(const struct world *world, struct python_start start,
                            const char *config, struct python *python);
const char *python_setting(struct arena *arena, const char *config, const char *key);
bool python_add_entry(const struct world *world, const char *path, struct python *python);
void python_add_sites(const struct world *world, const char *flags, struct python *python);
void python_compute_path(const struct world *world, struct python_start start,
                         struct python *python);
// A file that configures Python or pyenv. NULL, and a doubt, if it is there but is not text.
const char *python_read_setting(const struct world *world, const char *path, doubt_list *doubts);
