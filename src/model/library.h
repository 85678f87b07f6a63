// A shared library that a process asks for, and the copies of it that the process does not load.
#pragma once

#include "base/system.h"
#include "identify/identity.h"
#include "model/owner.h"
#include "model/search.h"

enum version_source {
    VERSION_UNKNOWN,
    VERSION_FROM_BYTES,
    // The version was read from a file beside the library, which is part of the same release.
    VERSION_FROM_SIBLING,
    VERSION_FROM_PACKAGE,
    VERSION_FROM_NAME,
    VERSION_FROM_LOG,
};

// One of NVIDIA's libraries that lies on the disk and is not loaded.
struct copy {
    const char *path;
    // The folder as the user would name it, which may lead through symlinks.
    const char *folder;
    const char *soname;
    struct identity identity;
    // Why it is not loaded, as a clause: "its folder is not searched".
    const char *reason;
    // Its folder offers it under the name that the process asks for.
    bool has_requested_name;
    // A link in its folder that could be pointed at it, or NULL.
    const char *link;
    bool awaits_ldconfig;
    // It is for another system or processor.
    bool is_foreign;
    // The search would reach its folder, if nothing came before it.
    bool is_searched;
};

struct build;

struct library {
    // The Python package whose import asked for it. It is NULL outside Python.
    const struct build *build;
    enum system system;
    const char *name;
    // The name without its version and ending, such as "libcudnn_ops".
    const char *stem;
    enum load_status status;
    enum load_time when;
    bool by_dlopen;
    bool is_preload;
    bool is_interpreter;
    const char *needed_by;
    // The file that was started or opened, and that needs this one in the end.
    const char *asked_for;

    // A real process has mapped it.
    bool is_observed;
    // It is predicted for a real process, which has not asked for it yet.
    bool is_only_foreseen;
    // A real process has mapped it, and the file is no longer at `path`.
    bool is_replaced;

    // The file that the search chose, with its symlinks resolved, or NULL.
    const char *path;
    const char *opened_as;
    // Why that file is unusable, in words that follow its name.
    const char *problem;
    enum found_by found_by;
    // The file whose RPATH or RUNPATH led to it.
    const char *path_owner;
    bool in_system_folder;
    VEC(struct attempt) attempts;

    // It comes with Windows or macOS.
    bool is_systems;
    // On Windows, its search leaves PATH out.
    bool skips_path;
    // On macOS, its search leaves the DYLD_ variables out.
    bool is_protected;
    // On Windows, this copy may be taken as well.
    const char *rival;
    // On Windows and macOS, these are all the folders of its search.
    text_list reach;

    // In an image, the runtime adds the library only with this capability.
    const char *lacks_capability;
    // In an image, the search does not come to where the runtime mounts the driver.
    bool misses_mount;
    // In an image, the runtime has chosen a forward-compatibility copy.
    bool is_activated;
    // It is assumed, since pip would install it with the wheel that is the target.
    bool is_pending;

    // For a library that was not found, only the component is set.
    struct identity identity;
    struct version version;
    enum version_source version_from;
    struct owner owner;
    // The wheel whose own copy would have come first, and is gone.
    struct owner lost_from;
    VEC(struct copy) copies;
};

// A symbol, or a version of symbols, that a file needs and the loaded libraries do not define.
struct symbol_fault {
    const char *user;
    // It is NULL if nothing says which library should define the symbol.
    const struct library *provider;
    const char *version;
    const char *symbol;
    size_t further_symbols;
    // Otherwise the process fails only when the function is first called.
    bool fails_at_load;
    // The release of Visual C++ that built the user, if its runtime is merely older than that.
    struct version toolset;
    // A copy of the provider that does define the version.
    const char *newer;
};

bool library_is_loaded(const struct library *library);
// Returns whether a folder on LD_LIBRARY_PATH, or its like, would come before what is taken now.
bool library_yields_to_variable(const struct library *library);
