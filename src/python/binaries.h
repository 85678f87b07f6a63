// The shared libraries of every package that a Python can import.
#pragma once

#include "python/python.h"

struct package_binary {
    const char *path;
    uint64_t size;
};

struct package {
    // The name as it is imported. "x" also stands for x.libs/ and x.cpython-311.so.
    const char *name;
    // The entry of sys.path that holds it.
    const char *site;
    // Its dist-info folder, or NULL.
    const char *info;
    VEC(struct package_binary) binaries;
};

struct listed_script {
    // The dist-info folder whose RECORD lists it.
    const char *info;
    uint64_t size;
    // Another that lists it too, or NULL.
    const char *rival;
};

struct packages {
    // These are the packages that have binaries, in the order of sys.path.
    VEC(struct package *) list;
    struct map by_name;
    // These have a binary whose name starts with `lib`, which another package may link.
    VEC(struct package *) lenders;
    // This maps the path of each package's own __init__.py and version.py to its listed_script.
    struct map scripts;
    // These name the folders that could not be searched.
    doubt_list doubts;
};

// Wheels' RECORD files are read, since that is far quicker than a walk; only a package that none
// of them lists is walked, and not deeply.
void python_read_packages(const struct world *world, const struct python *python,
                          struct packages *packages);
