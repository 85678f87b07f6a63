// A Python installation and its sys.path, worked out from files as CPython's getpath.py and
// site.py would.
#pragma once

#include "loader/load_map.h"

struct python {
    const char *executable; // as it is started, which decides whether it is in a venv
    const char *program;    // that the process is: on Windows, a venv's own only starts the base's
    const char *script;     // that it is started with; may be NULL
    const char *tag;        // "python3.11"
    const char *venv;       // NULL outside one
    const char *prefix;     // of the base installation
    const char *stdlib;
    bool sees_base_packages;
    const char *start_folder; // the script's or the working folder, if that is on sys.path
    const char *user_site;    // NULL if it is not on sys.path
    text_list path;           // sys.path, without the entries that do not exist
    struct map on_path;
    size_t entries_tried;
    text_list sites;       // those of them that are site directories
    const char *user_base; // on Windows; NULL if it is not known
    unsigned module_flags; // with which `import` opens a file
    unsigned ctypes_flags;
    text_list dll_folders;    // that it adds when it starts
    const char *adds_folders; // a script that adds folders for DLLs at start-up, or NULL
    const char *problem;      // why it cannot be examined, or NULL
    doubt_list doubts;
};

struct python_start {
    const char *executable;
    const char *script; // NULL for an interactive start
    const char *flags;  // the letters of its options, as on a #! line
};

bool python_is_interpreter_name(const char *name);
void python_read(const struct world *world, struct python_start start, struct python *python);

// The folder of a package or the file of a module, as `import` would choose it; NULL if none.
const char *python_find_module(const struct world *world, const struct python *python,
                               const char *name);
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
