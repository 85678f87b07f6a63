#include "process/labels.h"

#include "base/path.h"
#include "base/regex.h"
#include "knowledge/libraries.h"

// NVIDIA's container images set these.
static const struct {
    const char *component;
    const char *variable;
} VARIABLES[] = {
    {"cudnn", "CUDNN_VERSION"}, {"cudnn", "NV_CUDNN_VERSION"}, {"cudart", "CUDA_VERSION"}};

// Relative to the library's folder; the last two are for /usr/lib/x86_64-linux-gnu.
static const char *const CUDNN_HEADERS[] = {"../include/cudnn_version.h", "../include/cudnn.h",
                                            "../../include/cudnn_version.h",
                                            "../../include/cudnn.h"};

struct version cudnn_header_version(const struct world *world, const char *path)
{
    struct arena scratch = {0};
    text_list numbers =
        regex_all(&scratch, "^#\\h*define\\h+CUDNN_(?:MAJOR|MINOR|PATCHLEVEL)\\h+(\\d+)",
                  tree_read_text(world->tree, &scratch, path));
    struct version version =
        version_parse(numbers.count == 3 ? text_join(&scratch, numbers, ".") : NULL);
    arena_deinit(&scratch);
    return version;
}

static void add_label(struct simulation *simulation, const struct library *library,
                      const char *kind, const char *name, struct version says)
{
    struct arena *arena = simulation->world->arena;
    if (version_known(says))
        VEC_PUSH(arena, simulation->process.labels,
                 (struct label){library, text_format(arena, "the %s `%s`", kind, name), says});
}

static void read_cudnn_header(struct simulation *simulation, const struct library *cudnn)
{
    const struct world *world = simulation->world;
    const char *folder = path_parent(world->arena, cudnn->path);
    for (size_t i = 0; i < (text_ends_with(folder, "-linux-gnu") ? 4 : 2); i++) {
        const char *header = path_join(world->arena, folder, CUDNN_HEADERS[i]);
        struct version says = cudnn_header_version(world, header);
        add_label(simulation, cudnn, "header", tree_find(world->tree, header)->path, says);
        if (version_known(says))
            return;
    }
}

void read_labels(struct simulation *simulation)
{
    static const char *const components[] = {"cudnn", "cudart", "nccl", "driver"};
    for (size_t i = 0; i < COUNT_OF(components); i++) {
        const struct library *library = process_library(&simulation->process, components[i]);
        if (!library_is_loaded(library) || !library->path)
            continue;
        // A shorter name is a SONAME, which is not meant to give the release. A DLL's is true
        // as far as it goes, except that all of CUDA 11 has cudart64_110.dll.
        struct version named = library_name_version(path_name(library->path));
        if (named.count >= 3 ||
            (simulation->world->system == SYSTEM_WINDOWS && named.part[0] != 11))
            add_label(simulation, library, "file name", path_name(library->path), named);
        if (identity_is(&library->identity, "cudnn"))
            read_cudnn_header(simulation, library);
        for (size_t j = 0; j < COUNT_OF(VARIABLES); j++) {
            if (text_equal(VARIABLES[j].component, components[i]))
                add_label(simulation, library, "variable", VARIABLES[j].variable,
                          version_parse(world_variable(simulation->world, VARIABLES[j].variable)));
        }
    }
}
