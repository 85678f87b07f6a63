#include "stack/siblings.h"

#include "base/path.h"

static const char *sibling_stem(const struct identity *identity)
{
    if (identity_is(identity, "cudnn"))
        return identity->version.part[0] == 8 ? "libcudnn_ops_infer" : "libcudnn_graph";
    return identity_is(identity, "cublas") ? "libcublasLt" : NULL;
}

struct version sibling_version(const struct world *world, const char *path,
                               const struct identity *identity)
{
    const char *stem = sibling_stem(identity);
    if (!stem)
        return (struct version){0};
    const char *folder = path_parent(world->arena, path);
    struct binary *sibling = binary_at(world->tree, text_format(world->arena, "%s/%s.so.%d", folder,
                                                                stem, identity->version.part[0]));
    return sibling && !binary_identity(sibling)->only_soname ? binary_identity(sibling)->version
                                                             : (struct version){0};
}
