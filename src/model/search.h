// How a loader's search for one library went, in terms that hold on every system.
#pragma once

#include <stdbool.h>

enum found_by {
    FOUND_NOWHERE,
    FOUND_BY_PATH,
    FOUND_BY_PRELOAD,
    FOUND_BY_RPATH,
    FOUND_BY_ENV,
    FOUND_BY_RUNPATH,
    FOUND_BY_CACHE,
    FOUND_BY_DEFAULT,
    FOUND_BY_APP_DIR,
    FOUND_BY_OBSERVATION,
    FOUND_BY_DLL_DIR,
    FOUND_BY_CWD,
};

enum load_status { LOAD_FOUND, LOAD_MISSING, LOAD_UNUSABLE, LOAD_ASSUMED, LOAD_UNKNOWN };
enum load_time { LOAD_AT_START, LOAD_AT_USE, LOAD_OPTIONAL };

// One location that the search tried.
struct attempt {
    const char *path;
    enum found_by step;
    // Why the file there was skipped, in words that follow its name: "is for aarch64". It is NULL
    // if there is no file.
    const char *passed_over;
    // The file is for another processor or system.
    bool is_foreign;
};
