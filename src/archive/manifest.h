// Which image an OCI layout, a `docker save` file or skopeo's `dir:` holds, and how it starts.
#pragma once

#include "world/tree.h"

struct layer {
    const char *path;
    uint64_t size; // 0 where the manifest does not say
};

struct manifest {
    text_list tags;
    const char *platform; // "linux/amd64"; NULL if absent and the index does not say
    const char *config;   // its path, which tells one image from another
    VEC(struct layer) layers;
    text_list unpacked_digests; // one for each layer, as "sha256:..."; may be empty
    text_list variables;
    text_list command; // the entry point, and then its arguments
    const char *working_folder;
    const char *user;
    bool is_absent; // `config` is then the manifest that the archive lacks
};

// `tag` and `platform` may be NULL. Returns NULL, or what is wrong, to follow the archive's name.
const char *manifest_choose(struct tree *layout, const char *tag, const char *platform,
                            struct manifest *chosen);
