// What a simulated process has asked for and loaded, in order, with every place that was tried.
#pragma once

#include "model/doubt.h"
#include "model/search.h"
#include "world/world.h"

struct search_folder {
    const char *path;
    bool was_relative;
    text_list subfolders; // those of the processor that exist, best first
};

typedef VEC(struct search_folder) search_path;

struct object {
    const char *opened_as; // symlinks unresolved
    struct node *file;
    struct binary *binary;
    const struct executable *header;
    struct object *parent; // whose DT_NEEDED first loaded it; NULL after dlopen()
    struct object *origin; // the last of its parents, or itself
    struct object *heeded; // the nearest of its parents that has an RPATH; may be NULL
    search_path rpath;
    search_path runpath;
    VEC(struct object *) needs;
    enum load_time when;
    bool lacks_a_need;    // so a symbol that nothing defines may belong to what is not there
    bool lacks_driver;    // the same, of the symbols alone that a driver may define
    unsigned usual_flags; // on Windows, those with which it opens a DLL unless told otherwise
    bool is_systems;      // it comes with Windows or macOS, and what it needs is not followed
    bool is_global;
    bool was_unloaded;
    size_t phase; // of the request that loaded it
};

typedef VEC(struct object *) object_list;

struct request {
    const char *name;
    struct object *requester;
    enum load_time when;
    bool by_dlopen;
    bool is_preload;
    bool is_dispensable; // a delay-loaded or weak need, without which its user still loads
    size_t phase;
    VEC(struct attempt) attempts;
    text_list reach;   // on Windows and macOS: every folder of its search, tried or not
    bool skips_path;   // on Windows: its search leaves PATH out
    const char *rival; // on Windows: a copy that may be taken as well, in an order left open
    const char *unseen_folder; // on Windows: one that it passed on a drive that cannot be read
    struct version least_compatible; // on macOS: what the library must be compatible with

    enum load_status status;
    bool is_systems; // it comes with Windows or macOS, so it is assumed where no file shows it
    bool is_drivers; // it comes with NVIDIA's driver
    enum found_by found_by;
    const struct object *path_owner; // whose RPATH or RUNPATH it was
    const char *opened_as;           // the file at which the search ended, usable or not
    struct node *file;
    const char *problem;   // why that file is unusable: "is empty"
    struct object *object; // NULL unless a file was loaded

    // Of the driver's libraries in an image.
    const char *lacks_capability; // without which the runtime does not add it
    bool misses_mount;            // the search does not come to where the runtime puts it
    bool is_activated;            // the runtime has chosen a forward-compatibility copy
    doubt_list doubts;

    bool is_pending; // assumed, since pip would install it with a wheel

    // Of a real process: what the search gave before the facts replaced it, and the file seen.
    const char *predicted;
    const struct mapped_file *seen;
    bool was_seen_to_fail;
};

// A version or a symbol that the libraries which were chosen do not define.
struct link_fault {
    const struct object *user;
    const struct object *provider; // NULL if nothing says which library should define it
    const char *version;
    const char *symbol; // NULL if the whole version is missing
    size_t further_symbols;
    struct version toolset; // of Visual C++, where all that is wrong is a runtime older than that
    bool fails_at_load;     // otherwise only when the function is first called
};

struct load_map {
    object_list objects;
    // One for each file loaded or assumed and each name missed. Reuse of an object adds none.
    VEC(struct request *) requests;
    VEC(struct link_fault) link_faults;
    doubt_list doubts;
};

search_path search_path_of(struct arena *arena, text_list folders);
// The object and all that it needs, breadth first.
object_list object_closure(struct arena *arena, struct object *root);
