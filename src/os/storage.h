// The source of a tree's files: a disk, an image, a snapshot or an overlay. world/tree.h resolves
// symlinks above it, and asks about each name once.
#pragma once

#include "base/text.h"
#include "formats/bytes.h"
#include "os/read_errors.h"

enum presence {
    PRESENT,
    ABSENT,
    UNREADABLE, // permission was denied on the way, or the device failed
    LINK_LOOP,
    NOT_A_FOLDER, // the path goes on after a file
    UNRECORDED,   // a snapshot does not say
};

enum node_kind { NODE_FILE, NODE_FOLDER, NODE_LINK, NODE_SPECIAL };

struct node {
    enum presence presence;
    enum node_kind kind;
    const char *path; // with every symlink resolved
    const char *link_target;
    uint64_t device;
    uint64_t inode;
    bool executable;
    bool raises_privileges;      // set-user-ID or set-group-ID, to someone other than this user
    const char *read_as;         // the path by which tree_read() came to it
    bool was_refused;            // when it was opened
    bool is_recorded;            // in a snapshot, which may lack its text or its binary
    struct binary *binary;       // kept here by binary_of()
    struct listing *listing;     // kept here by tree_list()
    struct spellings *spellings; // kept here by a tree that ignores case
};

struct listing {
    text_list names;
    bool was_refused;
    bool is_unrecorded;
    bool is_partial;    // a snapshot has left out names that no question had a use for
    bool is_private;    // and, in another environment than the target's, names of any kind
    text_list patterns; // that tree_glob() has matched against it; a partial one serves only these
};

// Where the files come from. Every `path` is absolute and free of symlinks up to its last name.
struct storage {
    void (*describe)(struct storage *storage, struct node *node);
    struct listing (*list)(struct storage *storage, const char *path);
    // NULL if the file may not be read. The source lives as long as the storage.
    struct source *(*open)(struct storage *storage, const char *path);
    // Whether this user may read and write the device node or folder.
    bool (*may_use)(struct storage *storage, const char *path);
    struct read_errors *read_errors; // a storage that lies over another has that one's
};
