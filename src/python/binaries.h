// The shared libraries of every package that a Python can import.
#pragma once

#include "python/python.h"

struct package_binary {
    const char *path;
    uint64_t size;
};

struct package {
    const char *name; // as imported: "x" also for x.libs/ and x.cpython-311.so
    const char *site; // the entry of sys.path that holds it
    const char *info; // its dist-info folder, or NULL
    VEC(struct package_binary) binaries;
};

struct listed_script {
    const char *info; // the dist-info folder whose RECORD lists it
    uint64_t size;
};

struct packages {
    VEC(struct package *) list; // those with binaries, in the order of sys.path
    struct map by_name;
    VEC(struct package *) lenders; // those with a binary whose name starts with `lib`
    struct map scripts; // each listed __init__.py and version.py at a package's top, by its path
    doubt_list doubts;  // about folders that could not be searched
};

// Wheels' RECORD files are read, since that is far quicker than a walk; only a package that none
// of them lists is walked, and not deeply.
void python_read_packages(const struct world *world, const struct python *python,
                          struct packages *packages);
