#include "examine/toolchain.h"

#include "base/path.h"
#include "base/regex.h"
#include "identify/candidates.h"
#include "process/labels.h"

struct version cuda_header_version(const struct world *world, const char *path)
{
    struct arena scratch = {0};
    const char *number = regex_first(&scratch, "^#define CUDA_VERSION\\h+(\\d+)",
                                     tree_read_text(world->tree, &scratch, path));
    struct version version = number_as_cuda(version_parse(number).part[0]);
    arena_deinit(&scratch);
    return version;
}

static const char *root_of(const struct world *world, const char *program)
{
    return path_parent(world->arena,
                       path_parent(world->arena, tree_find(world->tree, program)->path));
}

// `name` is under a toolkit's headers, which conda keeps under targets/.
static const char *header_in(const struct world *world, const char *root, const char *name)
{
    const char *folders[] = {"include", "targets/*/include", "include/*-linux-gnu"};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        text_list files = tree_glob(world->tree, root, path_join(world->arena, folders[i], name));
        if (files.count)
            return files.items[0];
    }
    return NULL;
}

struct version nvcc_version(const struct world *world, const char *path)
{
    struct binary *binary = binary_at(world->tree, path);
    struct version version = binary ? binary_nvcc_version(binary) : (struct version){0};
    const char *header =
        version_known(version) ? NULL : header_in(world, root_of(world, path), "cuda.h");
    return header ? cuda_header_version(world, header) : version;
}

static struct compiler nvcc_at(const struct world *world, const char *path, const char *chosen_by)
{
    return path && tree_is_file(world->tree, path)
               ? (struct compiler){path, chosen_by, .version = nvcc_version(world, path)}
               : (struct compiler){.chosen_by = chosen_by};
}

static const char *program_named(const struct world *world, const char *word)
{
    return text_contains(word, "/") ? world_path(world, word) : world_find_command(world, word);
}

static void choose_nvcc(const struct world *world, bool for_torch, struct toolchain *toolchain)
{
    const char *variable =
        text_is_set(world_variable(world, "CUDA_HOME")) ? "CUDA_HOME" : "CUDA_PATH";
    const char *home = world_variable(world, variable);
    const char *for_cmake = for_torch ? NULL : world_variable(world, "CUDACXX");
    toolchain->home = text_is_set(home) ? world_path(world, home) : NULL;
    toolchain->nvcc_on_path = nvcc_at(world, world_find_command(world, "nvcc"), "PATH");
    if (text_is_set(for_cmake))
        toolchain->nvcc = nvcc_at(world, program_named(world, for_cmake), "CUDACXX");
    else if (toolchain->home && (for_torch || !toolchain->nvcc_on_path.path))
        toolchain->nvcc =
            nvcc_at(world, path_join(world->arena, toolchain->home, "bin/nvcc"), variable);
    else if (toolchain->nvcc_on_path.path)
        toolchain->nvcc = toolchain->nvcc_on_path;
    else
        toolchain->nvcc = nvcc_at(world, "/usr/local/cuda/bin/nvcc", NULL);
}

// A compiler's file is named for its major, or lies beside the one folder that is.
static struct compiler host_at(const struct world *world, const char *path, const char *chosen_by)
{
    if (!path || !tree_is_file(world->tree, path))
        return (struct compiler){.chosen_by = chosen_by};
    const char *name = path_name(tree_find(world->tree, path)->path);
    struct compiler compiler = {
        path, chosen_by,
        version_parse(regex_first(world->arena, "(?:gcc|\\+\\+|clang)-(\\d+)[\\d.]*\\z", name)),
        text_contains(name, "clang")};
    if (version_known(compiler.version) ||
        !regex_first(world->arena, "(gcc|[gc]\\+\\+|-cc|clang.*)\\z", name))
        return compiler; // a wrapper, such as ccache, says nothing
    text_list folders = tree_glob(world->tree, root_of(world, path),
                                  compiler.is_clang ? "lib*/clang/[0-9]*" : "lib*/gcc/*/[0-9]*");
    bool agree = folders.count;
    VEC_EACH (folder, folders) {
        struct version major = version_cut(version_parse(path_name(*folder)), 1);
        agree &= !version_differs(major, compiler.version);
        compiler.version = major;
    }
    compiler.version = agree ? compiler.version : (struct version){0};
    return compiler;
}

// nvcc runs `gcc`, and puts its own folder first on PATH for that.
static void choose_host(const struct world *world, bool for_torch, struct toolchain *toolchain)
{
    struct arena *arena = world->arena;
    const char *appended = world_variable(world, "NVCC_APPEND_FLAGS");
    const char *prepended = world_variable(world, "NVCC_PREPEND_FLAGS");
    static const char option[] = "(?s).*(?:-ccbin|--compiler-bindir)[ =]+(\\S+)";
    const char *own = path_join(arena, root_of(world, toolchain->nvcc.path), "bin/gcc");
    bool is_wrapper = binary_shebang(binary_at(world->tree, toolchain->nvcc.path));
    const char *const choices[][2] = {
        {regex_first(arena, option, appended), "NVCC_APPEND_FLAGS"},
        {world_variable(world, for_torch ? "CC" : "CUDAHOSTCXX"), for_torch ? "CC" : "CUDAHOSTCXX"},
        {regex_first(arena, option, prepended), "NVCC_PREPEND_FLAGS"},
        {world_variable(world, "NVCC_CCBIN"), "NVCC_CCBIN"},
        {tree_exists(world->tree, own) && !text_equal(own, "/usr/bin/gcc") ? own : NULL,
         "nvcc's own folder"},
        {"gcc", "PATH"},
    };
    size_t chosen = 0;
    while (!text_is_set(choices[chosen][0]))
        chosen++;
    const char *path = program_named(world, choices[chosen][0]);
    if (path && tree_is_folder(world->tree, path))
        path = path_join(arena, path, "gcc");
    toolchain->host = host_at(world, path, choices[chosen][1]);
    // Debian's wrapper brings a compiler that fits.
    if (is_wrapper && chosen == COUNT_OF(choices) - 1)
        toolchain->host.version = (struct version){0};
    toolchain->allows_any_host = text_contains(appended, "allow-unsupported-compiler") ||
                                 text_contains(prepended, "allow-unsupported-compiler");
}

static void read_host_limit(const struct world *world, struct toolchain *toolchain)
{
    struct arena *arena = world->arena;
    const char *root = root_of(world, toolchain->nvcc.path);
    const char *header = header_in(world, root, "crt/host_config.h");
    header = header ? header : header_in(world, root, "host_config.h");
    const char *text = header ? tree_read_text(world->tree, arena, header) : NULL;
    bool is_clang = toolchain->host.is_clang;
    struct version limit = version_parse(regex_first(
        arena, is_clang ? "^#if \\(__clang_major__ >= (\\d+)" : "^#if __GNUC__ > (\\d+)", text));
    if (version_known(limit)) {
        toolchain->newest_host = version_make(limit.part[0] - is_clang, -1, -1);
        toolchain->limit_from = header;
        return;
    }
    FOR_EACH_ROW (row, host_compilers) {
        if (text_equal(row->toolkit, version_cut(toolchain->nvcc.version, 2).text))
            toolchain->newest_host =
                version_cut(version_parse(is_clang ? row->clang : row->gcc), 1);
    }
}

static void choose_cudnn_header(const struct world *world, struct toolchain *toolchain)
{
    const char *roots[] = {world_variable(world, "CUDNN_PATH"), world_variable(world, "CUDNN_ROOT"),
                           root_of(world, toolchain->nvcc.path), "/usr/local", "/usr"};
    for (size_t i = 0; !toolchain->cudnn_header && i < COUNT_OF(roots); i++)
        toolchain->cudnn_header =
            text_is_set(roots[i]) ? header_in(world, world_path(world, roots[i]), "cudnn.h") : NULL;
    if (toolchain->cudnn_header)
        toolchain->cudnn = cudnn_header_version(world, toolchain->cudnn_header);
    if (toolchain->cudnn_header && !version_known(toolchain->cudnn))
        toolchain->cudnn = cudnn_header_version(
            world, text_format(world->arena, "%s/cudnn_version.h",
                               path_parent(world->arena, toolchain->cudnn_header)));
}

static void find_others(const struct world *world, struct toolchain *toolchain)
{
    const char *patterns[] = {"usr/local/cuda-*/bin/nvcc", "opt/cuda*/bin/nvcc"};
    if (toolchain->nvcc_on_path.path)
        VEC_PUSH(world->arena, toolchain->other_nvccs, toolchain->nvcc_on_path);
    for (size_t i = 0; i < COUNT_OF(patterns); i++) {
        text_list paths = tree_glob(world->tree, "/", patterns[i]);
        VEC_EACH (path, paths)
            VEC_PUSH(world->arena, toolchain->other_nvccs, nvcc_at(world, *path, NULL));
    }
    text_list paths = tree_glob(world->tree, "/usr/bin", "g++-[0-9]*");
    VEC_EACH (path, paths)
        VEC_PUSH(world->arena, toolchain->other_hosts, host_at(world, *path, NULL));
}

void toolchain_read(const struct world *world, bool for_torch, struct toolchain *toolchain)
{
    choose_nvcc(world, for_torch, toolchain);
    if (toolchain->must_work)
        find_others(world, toolchain);
    if (!toolchain->nvcc.path || !binary_at(world->tree, toolchain->nvcc.path))
        return;
    choose_host(world, for_torch, toolchain);
    read_host_limit(world, toolchain);
    choose_cudnn_header(world, toolchain);
}
