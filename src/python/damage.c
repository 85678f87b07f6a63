#include "python/damage.h"

#include "base/path.h"
#include "base/regex.h"
#include "knowledge/gpus.h"
#include "packages/distribution.h"

#include <inttypes.h>
#include <string.h>

enum { LARGEST_LINKER_SCRIPT = 4096 };

// conda and the distributions repack a wheel and leave its RECORD as it was.
static bool record_is_true(const struct world *world, const char *site, const char *info)
{
    const char *installer =
        info ? tree_read_text(world->tree, world->arena, path_join(world->arena, info, "INSTALLER"))
             : NULL;
    return !path_is_under(site, "/usr/lib") && !path_is_under(site, "/usr/lib64") &&
           !regex_first(world->arena, "(?i)\\A(conda|deb|dpkg|rpm)", installer);
}

static const char *damage_of(const struct world *world, const struct package *package,
                             const struct package_binary *file)
{
    struct node *node = tree_find(world->tree, file->path);
    struct binary *binary = binary_of(world->tree, node);
    if (tree_read_error_at(world->tree, file->path))
        return NULL;
    if (!binary && (node->was_refused || node->presence == UNREADABLE))
        return "cannot be read by this user";
    // Slim images leave out the packages' tests.
    if (!binary)
        return node->presence != PRESENT && record_is_true(world, package->site, package->info) &&
                       !regex_first(world->arena, "(/tests?/)", file->path + strlen(package->site))
                   ? "is gone, though its package lists it"
                   : NULL;
    const struct executable *header = binary_header(binary);
    if (header->is_damaged || header->elf.lacks_its_end)
        return "is cut short or damaged";
    // A wheel cannot hold a link, so some have a line of text in its place.
    uint64_t size = header->source->size;
    bool stands_for_link = size && size == file->size && size < LARGEST_LINKER_SCRIPT &&
                           text_starts_with(path_name(file->path), "lib");
    return header->has_format || stands_for_link
               ? NULL
               : text_format(world->arena, "is %s", header->problem);
}

const char *package_binary_damage(const struct world *world, const struct package *package,
                                  const struct package_binary *file)
{
    size_t gaps = tree_gaps(world->tree).count;
    const char *damage = damage_of(world, package, file);
    return tree_excuse_gaps(world->tree, gaps) ? NULL : damage;
}

static void doubt(const struct world *world, const char *path, const char *damage,
                  doubt_list *doubts)
{
    if (damage)
        doubt_add_vital(
            world->arena, doubts, path,
            text_format(world->arena, "it %s%s", damage,
                        text_starts_with(damage, "is") ? "; reinstall the package" : ""));
}

void doubt_damaged_binaries(const struct world *world, const struct package *package,
                            doubt_list *doubts)
{
    VEC_EACH (file, package->binaries)
        doubt(world, file->path, package_binary_damage(world, package, file), doubts);
}

static const char *script_damage(const struct world *world, const char *path, uint64_t listed_size)
{
    struct binary *file = binary_at(world->tree, path);
    if (!file)
        return tree_find(world->tree, path)->presence == ABSENT
                   ? "is gone, though its package lists it"
                   : tree_problem_text(world->tree, path);
    uint64_t size = binary_header(file)->source->size;
    return size < listed_size ? text_format(world->arena,
                                            "is cut short or edited: it has %" PRIu64
                                            " bytes of the %" PRIu64 " that were installed",
                                            size, listed_size)
                              : NULL;
}

void doubt_damaged_scripts(const struct world *world, const struct packages *packages,
                           const char *folder, doubt_list *doubts)
{
    static const char *const names[] = {"__init__.py", "version.py"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *path = path_join(world->arena, folder, names[i]);
        const struct listed_script *listed = map_get(&packages->scripts, path);
        const char *damage = listed ? script_damage(world, path, listed->size) : NULL;
        if (damage && !tree_read_error_at(world->tree, path) &&
            record_is_true(world, path_parent(world->arena, folder), listed->info))
            doubt(world, path, damage, doubts);
    }
}

static const char *init_of(struct arena *arena, const struct package *package)
{
    return text_format(arena, "%s/%s/__init__.py", package->site, package->name);
}

bool package_is_emptied(const struct world *world, const struct packages *packages,
                        const struct package *package)
{
    const char *init = init_of(world->arena, package);
    const struct listed_script *listed = map_get(&packages->scripts, init);
    if (!listed || !is_gpu_package(distribution_at(world->arena, listed->info).name))
        return false;
    size_t gaps = tree_gaps(world->tree).count;
    bool is_emptied = tree_find_link(world->tree, init)->presence == ABSENT &&
                      !tree_exists(world->tree, text_format(world->arena, "%sc", init)) &&
                      record_is_true(world, package->site, listed->info);
    return !tree_excuse_gaps(world->tree, gaps) && is_emptied;
}

// Above zero for the name of a build for the GPU, and below for one that says that it is not.
static int gpu_mark(struct arena *arena, const char *info)
{
    const char *name = distribution_at(arena, info).name;
    return regex_first(arena, "(-(?:gpu|cuda|cu\\d))", name) ? 1 : -text_ends_with(name, "-cpu");
}

struct twins package_twins(const struct world *world, const struct packages *packages,
                           const struct package *package)
{
    const struct listed_script *listed =
        map_get(&packages->scripts, init_of(world->arena, package));
    int lead = listed && listed->rival
                   ? gpu_mark(world->arena, listed->info) - gpu_mark(world->arena, listed->rival)
                   : 0;
    return !lead      ? (struct twins){0}
           : lead > 0 ? (struct twins){listed->info, listed->rival}
                      : (struct twins){listed->rival, listed->info};
}
