// Which package a file came from. Only the packages whose names suggest it are read, since a
// system has thousands.
#pragma once

#include "model/owner.h"
#include "world/world.h"

// Keeps what has been read, for all the worlds over one tree.
struct owners {
    const struct world *world;
    struct map texts;
    struct map by_path;
    // For each folder, this maps a package's name to its entries there.
    struct map entries;
    // This is NULL until rpm's database is read.
    struct map *rpm_files;
};

struct owners *owners_of(const struct world *world);

// `keyword` is a word that the package's name would hold: "cudnn".
struct owner owner_of_library(struct owners *owners, const char *path, const char *keyword);

// Returns the wheel that lists a file which is gone, or which no longer has the listed size.
struct owner owner_of_damaged_file(struct owners *owners, const char *path);
// Reads the whole of rpm's database, so a plain check does not ask. Nobody is the answer only if
// there is one in SQLite's form.
struct owner rpm_owner(struct owners *owners, const char *path);

// The Python distribution that supplies a package. `names` is a regular expression for its name.
// Where several are installed over one another, the one that lists `binary` at its size wins.
// Stores the path of its METADATA, or NULL.
struct owner owner_of_package(struct owners *owners, const char *folder, const char *names,
                              const char *binary, const char **metadata);
// The version of `dependency` that a conda package asks for, as its lower bound or its pin.
struct version conda_dependency(struct owners *owners, const struct owner *package,
                                const char *dependency);
