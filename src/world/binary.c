#include "world/binary.h"

#include "base/path.h"
#include "formats/rpmdb.h"

#include <string.h>

enum facet {
    FACET_SYMBOLS,
    FACET_SECTIONS,
    FACET_IMPORTS,
    FACET_IDENTITY,
    FACET_EXACT_IDENTITY,
    FACET_STATIC_CUDART,
    FACET_BUILT_AGAINST,
    FACET_LD_SO_BUILD,
    FACET_DEVICE_CODE,
    FACET_NVCC_VERSION,
};

struct binary {
    struct arena *arena;
    const char *path;
    unsigned computed; // a bit for each facet
    struct elf elf;
    struct elf_symbols symbols;
    elf_section_list sections;
    elf_import_list imports;
    const uint8_t *bindings;
    struct binary **definers; // one for each import
    struct identity identity;
    struct identity exact_identity;
    struct static_cudart static_cudart;
    struct built_against built_against;
    struct ld_so_build ld_so_build;
    struct fatbin device_code;
    struct version nvcc_version;
    const ldcache *ld_cache;
};

// True once for each facet of a sound ELF file; for any other file the facet stays empty.
static bool is_due(struct binary *binary, enum facet facet)
{
    bool due = !(binary->computed & 1U << facet) && binary->elf.status == ELF_OK;
    binary->computed |= 1U << facet;
    return due;
}

struct binary *binary_of(struct tree *tree, struct node *node)
{
    if (node->binary || node->presence != PRESENT || node->kind != NODE_FILE)
        return node->binary;
    if (tree->base)
        return node->binary = binary_at(tree->base, node->path);
    struct source *source = tree->storage->open(tree->storage, node->path);
    if (!source)
        return NULL;
    struct binary *binary = node->binary = ARENA_NEW(tree->arena, struct binary);
    binary->arena = tree->arena;
    binary->path = node->path;
    binary->symbols.elf = &binary->elf;
    elf_read(tree->arena, source, &binary->elf);
    return binary;
}

struct binary *binary_at(struct tree *tree, const char *path)
{
    return binary_of(tree, tree_find(tree, path));
}

const struct elf *binary_header(const struct binary *binary)
{
    return &binary->elf;
}

const char *binary_shebang(struct binary *binary)
{
    char line[257] = {0}; // Linux reads no more
    source_peek(binary->elf.source, 0, line, sizeof(line) - 1);
    line[strcspn(line, "\n")] = '\0';
    return text_starts_with(line, "#!") ? text_trim(binary->arena, line + 2) : NULL;
}

static const struct elf_symbols *symbols_of(struct binary *binary)
{
    if (is_due(binary, FACET_SYMBOLS))
        elf_symbols_read(binary->arena, &binary->elf, &binary->symbols);
    return &binary->symbols;
}

static elf_section_list sections_of(struct binary *binary)
{
    if (is_due(binary, FACET_SECTIONS))
        binary->sections = elf_read_sections(binary->arena, &binary->elf);
    return binary->sections;
}

static struct specimen specimen_of(struct binary *binary, bool thorough)
{
    return (struct specimen){symbols_of(binary), sections_of(binary), path_name(binary->path),
                             thorough};
}

bool binary_symbols_are_damaged(struct binary *binary)
{
    return symbols_of(binary)->damaged;
}

elf_import_list binary_imports(struct binary *binary)
{
    if (is_due(binary, FACET_IMPORTS))
        binary->imports = elf_read_imports(binary->arena, symbols_of(binary));
    return binary->imports;
}

bool binary_imports_name(struct binary *binary, const char *name)
{
    elf_import_list imports = binary_imports(binary);
    uint32_t hash = elf_name_hash(name);
    VEC_EACH (import, imports) {
        if (import->hash == hash && text_equal(import->name, name))
            return true;
    }
    return false;
}

bool binary_satisfies(struct binary *binary, const struct elf_import *import)
{
    return elf_satisfies(symbols_of(binary), import);
}

bool binary_satisfies_by_hash(struct binary *binary, const struct elf_import *import)
{
    return elf_satisfies_by_hash(symbols_of(binary), import);
}

struct binary **binary_definers(struct binary *binary)
{
    if (!binary->definers)
        binary->definers =
            arena_alloc(binary->arena, binary_imports(binary).count * sizeof(struct binary *));
    return binary->definers;
}

enum elf_binding binary_binding(struct binary *binary, const struct elf_import *import)
{
    if (!binary->bindings)
        binary->bindings = elf_read_bindings(binary->arena, symbols_of(binary));
    return binary->bindings[import->index];
}

const struct identity *binary_identity(struct binary *binary)
{
    if (is_due(binary, FACET_IDENTITY)) {
        struct specimen specimen = specimen_of(binary, false);
        identify(binary->arena, &specimen, &binary->identity);
    }
    return &binary->identity;
}

const struct identity *binary_exact_identity(struct binary *binary)
{
    if (is_due(binary, FACET_EXACT_IDENTITY)) {
        struct specimen specimen = specimen_of(binary, true);
        identify(binary->arena, &specimen, &binary->exact_identity);
    }
    return &binary->exact_identity;
}

const struct static_cudart *binary_static_cudart(struct binary *binary)
{
    const struct identity *identity = binary_identity(binary);
    if (is_due(binary, FACET_STATIC_CUDART) && !identity_is(identity, "cudart") &&
        !identity_is(identity, "driver")) {
        struct specimen specimen = specimen_of(binary, false);
        binary->static_cudart = find_static_cudart(&specimen);
    }
    return &binary->static_cudart;
}

const struct built_against *binary_built_against(struct binary *binary)
{
    if (is_due(binary, FACET_BUILT_AGAINST))
        read_built_against(binary->arena, symbols_of(binary), &binary->built_against);
    return &binary->built_against;
}

const struct ld_so_build *binary_ld_so_build(struct binary *binary)
{
    if (is_due(binary, FACET_LD_SO_BUILD))
        read_ld_so_build(binary->arena, &binary->elf, &binary->ld_so_build);
    return &binary->ld_so_build;
}

ldcache binary_ld_cache(struct binary *binary)
{
    if (!binary->ld_cache) {
        struct source *source = binary->elf.source;
        struct cursor bytes = source_load(binary->arena, source, (struct extent){0, source->size});
        ldcache *entries = ARENA_NEW(binary->arena, ldcache);
        *entries = ldcache_parse(binary->arena, bytes);
        binary->ld_cache = entries;
    }
    return *binary->ld_cache;
}

struct map *binary_rpm_files(struct binary *binary)
{
    struct map *files = ARENA_NEW(binary->arena, struct map);
    return rpmdb_read(binary->arena, binary->elf.source, files) ? files : NULL;
}

struct version binary_nvcc_version(struct binary *binary)
{
    if (is_due(binary, FACET_NVCC_VERSION)) {
        const char *words = source_number_after(binary->arena, binary->elf.source,
                                                elf_section_named(sections_of(binary), ".rodata"),
                                                "Cuda compilation tools, release ", false);
        const char *exact = words ? strchr(words, 'V') : NULL;
        binary->nvcc_version = version_parse(exact ? exact + 1 : words);
    }
    return binary->nvcc_version;
}

bool binary_has_device_code(struct binary *binary)
{
    if (sections_of(binary).count)
        return elf_section_named(binary->sections, ".nv_fatbin").size > 0;
    return binary_device_code(binary)->groups.count > 0;
}

const struct fatbin *binary_device_code(struct binary *binary)
{
    struct source *source = binary->elf.source;
    if (!is_due(binary, FACET_DEVICE_CODE))
        return &binary->device_code;
    if (sections_of(binary).count)
        fatbin_read(binary->arena, source, elf_section_named(binary->sections, ".nv_fatbin"),
                    &binary->device_code);
    else
        fatbin_search(binary->arena, source, (struct extent){0, source->size},
                      &binary->device_code);
    return &binary->device_code;
}
