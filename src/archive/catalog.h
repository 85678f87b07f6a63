// The tree that archives would make if they were unpacked one over another, as a storage. Names
// with `..` and links stay inside it.
#pragma once

#include "archive/members.h"

struct catalog;

struct catalog *catalog_new(struct arena *arena);
// The members that follow are of a layer above those so far, and may be whiteouts.
void catalog_start_layer(struct catalog *catalog);
member_visitor catalog_add; // its context is the catalog
struct storage *catalog_storage(struct catalog *catalog);

struct account {
    uint32_t user; // 0 is root, who reads everything
    VEC(uint32_t) groups;
};

// From here on, what that user may not read cannot be read.
void catalog_read_as(struct catalog *catalog, struct account account);
