// What must not be in a file that people post in public, and what stands in its place.
#pragma once

#include "world/world.h"

struct secret {
    const char *text;
    const char *placeholder;
    enum { SECRET_WORD, SECRET_NAME_IN_PATH, SECRET_START_OF_PATH } bounds;
};

struct privacy {
    struct arena *arena;
    VEC(struct secret) secrets;
    gpu_list gpus;
    bool keeps_words; // a name is then replaced only where it is a whole folder's
};

// Learns the names of users and of the machine from the world, and from the paths asked of it.
struct privacy privacy_of(const struct world *world);
// Also those in a log, and that of the user who runs this, whose log it is likely to be.
void privacy_add_logged(struct privacy *privacy, text_list users, text_list hosts);
// For a report on many machines, which this one may be among.
void privacy_keep_hosts(struct privacy *privacy);
// Replaces the names.
const char *made_public(const struct privacy *privacy, const char *text);
// Replaces what looks like a token or a password.
const char *without_credentials(struct arena *arena, const char *text);
