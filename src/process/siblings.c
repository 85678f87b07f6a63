#include "process/siblings.h"

#include "base/path.h"
#include "knowledge/libraries.h"

static const char *sibling_stem(const struct identity *identity)
{
    if (identity_is(identity, "cudnn"))
        return identity->version.part[0] == 8 ? "libcudnn_ops_infer" : "libcudnn_graph";
    return identity_is(identity, "cublas") ? "libcublasLt" : NULL;
}

const struct identity *sibling_identity(const struct world *world, const char *path,
                                        const struct identity *identity)
{
    const char *stem = sibling_stem(identity);
    if (!stem)
        return NULL;
    const char *folder = path_parent(world->arena, path);
    const char *soname = text_format(world->arena, "%s.so.%d", stem, identity->version.part[0]);
    struct binary *sibling =
        binary_at(world->tree, path_join(world->arena, folder,
                                         library_name_on(world->arena, world->system, soname)));
    return sibling ? binary_identity(sibling) : NULL;
}

struct version sibling_version(const struct world *world, const char *path,
                               const struct identity *identity)
{
    const struct identity *sibling = sibling_identity(world, path, identity);
    return sibling && !sibling->only_soname ? sibling->version : (struct version){0};
}
