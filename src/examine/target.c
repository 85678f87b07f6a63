#include "examine/target.h"

#include "base/path.h"
#include "base/regex.h"
#include "base/windows_path.h"
#include "python/kernel.h"
#include "python/pyenv.h"
#include "world/layout.h"

#include <string.h>

enum { MAX_SCRIPT_HOPS = 8 };

static const char *resolve_file(const struct world *world, const char *path, int hops,
                                struct target *target);

static const char *complain(const struct world *world, const char *path, const char *problem)
{
    return text_format(world->arena, "`%s` %s", path, problem);
}

static const char *resolve_command(const struct world *world, const char *word, int hops,
                                   struct target *target)
{
    const char *path =
        world_word_is_path(world, word) ? world_path(world, word) : world_find_command(world, word);
    return path ? resolve_file(world, path, hops + 1, target)
                : complain(world, word, "is not on PATH");
}

// The command of a #! line, behind `env` and its options; the options of a Python go in `flags`.
static const char *shebang_command(const struct world *world, const char *line,
                                   struct target *target)
{
    const char **flags = &target->python.flags;
    text_list words = text_words(world->arena, line, " \t");
    size_t at = 0;
    if (words.count && text_equal(path_name(words.items[0]), "env")) {
        for (at = 1;
             at < words.count && (words.items[at][0] == '-' || text_contains(words.items[at], "="));
             at++) {
            const char *name = regex_first(world->arena, "\\A(\\w+)=", words.items[at]);
            if (name)
                target->environment = environment_with(world->arena, target->environment, name,
                                                       words.items[at] + strlen(name) + 1);
        }
    }
    for (size_t i = at + 1; i < words.count; i++) {
        const char *letters = regex_first(world->arena, "^-([A-VYZa-z]+)$", words.items[i]);
        *flags = text_format(world->arena, "%s%s", *flags, letters ? letters : "");
    }
    return at < words.count ? words.items[at] : "";
}

static const char *resolve_script(const struct world *world, const char *path, const char *shebang,
                                  int hops, struct target *target)
{
    struct arena *arena = world->arena;
    const char *command = shebang_command(world, shebang, target);
    if (!python_is_interpreter_name(path_name(command))) {
        target->python.flags = "";
        const char *pyenv = pyenv_root_of_shim(world, path);
        const char *chosen =
            pyenv ? pyenv_which(world, pyenv, path_name(path), &target->doubts) : NULL;
        if (pyenv)
            return chosen ? resolve_file(world, chosen, hops + 1, target)
                          : complain(world, path,
                                     "is a pyenv shim, and no selected version has that command");
        // pip and uv start a script through sh where the interpreter's path is long or has a space.
        command = regex_first(arena, "\\A.*\\n'''exec' (?|\"(/[^\"]*)\"|'(/[^']*)'|(/\\S*))",
                              tree_read_text(world->tree, arena, path));
    }
    if (!command) {
        target->kind = TARGET_LAUNCHER;
        target->path = path;
        return NULL;
    }
    target->python.script = path;
    return resolve_command(world, command, hops, target);
}

static const char *resolve_kernel(const struct world *world, const char *path, int hops,
                                  struct target *target)
{
    struct kernel kernel;
    const char *error = kernel_read(world, path, &kernel, &target->doubts);
    if (error)
        return error;
    struct world inside = *world;
    target->environment = inside.environment = kernel.environment;
    target->kernel = path;
    target->python.flags = kernel.flags;
    error = resolve_command(&inside, kernel.command, hops, target);
    if (!error && target->kind != TARGET_PYTHON)
        return complain(
            world, path,
            text_format(world->arena,
                        "starts `%s`, which is not a Python; name the Python that it leads to",
                        kernel.command));
    return error;
}

// A shell passes over an environment's Python that has lost its base, and starts the next one on
// PATH. The user still means the environment.
static const char *lost_python(const struct world *world)
{
    text_list folders = world_path_list(world, world_variable(world, "PATH"));
    VEC_EACH (folder, folders) {
        const char *path = path_join(world->arena, *folder, "python");
        if (tree_is_file(world->tree, path) && tree_find(world->tree, path)->executable)
            return NULL;
        enum presence presence = tree_find_link(world->tree, path)->presence;
        if ((presence == PRESENT || presence == UNREADABLE) &&
            tree_exists(world->tree,
                        path_join(world->arena, path_parent(world->arena, *folder), "pyvenv.cfg")))
            return path;
    }
    return NULL;
}

static const char *default_python(const struct world *world)
{
    if (text_is_set(world_variable(world, "CUDAWHY_PYTHON")))
        return world_variable(world, "CUDAWHY_PYTHON");
    const char *lost = world->system == SYSTEM_WINDOWS ? NULL : lost_python(world);
    if (lost)
        return lost;
    return world->system == SYSTEM_WINDOWS || world_find_command(world, "python") ? "python"
                                                                                  : "python3";
}

static const char *resolve_file(const struct world *world, const char *path, int hops,
                                struct target *target)
{
    struct node *file = tree_find(world->tree, path);
    struct binary *binary = binary_of(world->tree, file);
    target->is_absent = !binary && text_contains(path, "/WindowsApps/");
    if (target->is_absent)
        return complain(world, path,
                        "is only an alias for the Microsoft Store; name the Python itself");
    if (!binary && world->system == SYSTEM_WINDOWS &&
        tree_find(world->tree, windows_path_resolve(world->arena, path, "/"))->presence ==
            UNREADABLE)
        return complain(world, path, "is on a drive that is not examined");
    if (!binary || hops > MAX_SCRIPT_HOPS)
        return complain(world, path,
                        binary ? "starts itself in a circle"
                               : tree_problem_text(world->tree, path));
    const struct executable *header = binary_header(binary);
    const char *shebang = binary_shebang(binary);
    bool named_python = python_is_interpreter_name(path_name(path)) ||
                        python_is_interpreter_name(path_name(file->path));
    if (header->has_format && header->system != world->system && (named_python || !header->problem))
        return complain(
            world, path,
            text_format(world->arena,
                        "is %s; to check it, give the top folder of its system with --root",
                        executable_problem_on(header, world->system)));
    if (world->system == SYSTEM_WINDOWS && text_equal_any_case(path_name(path), "py.exe"))
        return complain(world, path, "only starts another Python; `py -0p` lists them");
    if (named_python && !(shebang && pyenv_root_of_shim(world, path))) {
        target->kind = TARGET_PYTHON;
        target->path = target->python.executable = path;
        return NULL;
    }
    // Windows goes by a script's ending alone.
    if (world->system == SYSTEM_WINDOWS &&
        regex_first(world->arena, "(?i)\\.(bat|cmd|ps1)\\z", path)) {
        *target = (struct target){TARGET_LAUNCHER, path, .environment = target->environment};
        return NULL;
    }
    if (shebang && world->system != SYSTEM_WINDOWS)
        return resolve_script(world, path, shebang, hops, target);
    if (text_ends_with(path, ".py"))
        return resolve_script(world, path, default_python(world), hops, target);
    if (text_equal(path_name(path), "kernel.json"))
        return resolve_kernel(world, path, hops, target);
    if (text_ends_with(path, ".whl"))
        return complain(world, path,
                        "is a wheel, which is read only where it is the target itself");
    if (!header->has_format && regex_first(world->arena, "(\\.tar(?:\\.\\w+)?|\\.tgz)\\z", path))
        return complain(world, path, "is an archive; if it holds an image, give it to --image");
    const char *problem = executable_problem_on(header, world->system);
    if (problem)
        return complain(world, path, text_format(world->arena, "is %s", problem));
    if (header->machine == MACHINE_X86)
        return complain(world, path, "is a 32-bit file, and only 64-bit ones are judged");
    if (header->machine != MACHINE_X86_64 && header->machine != MACHINE_AARCH64)
        return complain(world, path, "is for a processor other than x86_64 and aarch64");
    target->kind = TARGET_BINARY;
    target->path = path;
    return NULL;
}

static const char *resolve_folder(const struct world *world, const char *folder,
                                  struct target *target)
{
    struct tree *tree = world->tree;
    const char *kernel = path_join(world->arena, folder, "kernel.json");
    if (tree_exists(tree, kernel))
        return resolve_file(world, kernel, 0, target);
    bool is_prefix = tree_exists(tree, path_join(world->arena, folder, "pyvenv.cfg")) ||
                     tree_exists(tree, path_join(world->arena, folder, "conda-meta")) ||
                     layout_find(world, folder,
                                 world->system == SYSTEM_WINDOWS ? "Lib/site-packages python*._pth"
                                                                 : "lib/python[23]*/site-packages")
                         .count;
    text_list interpreters =
        text_words(world->arena, is_prefix ? layout_of(world)->interpreters : NULL, " ");
    VEC_EACH (interpreter, interpreters) {
        const char *path = path_join(world->arena, folder, *interpreter);
        if (tree_find_link(tree, path)->presence == PRESENT)
            return resolve_file(world, path, 0, target);
    }
    target->kind = TARGET_FOLDER;
    target->path = tree_find(tree, folder)->path;
    return NULL;
}

const char *target_resolve(const struct world *world, const char *word, struct target *target)
{
    *target = (struct target){.python.flags = "", .environment = world->environment};
    word = word ? word : default_python(world);
    if (!*word)
        return "the target is an empty word";
    const char *path = world_word_is_path(world, word) ? NULL : world_find_command(world, word);
    path = path ? path : world_path(world, word);
    target->is_absent =
        !world_word_is_path(world, word) && tree_find_link(world->tree, path)->presence != PRESENT;
    if (target->is_absent)
        return complain(world, word, "is neither a command on PATH nor a file here");
    return tree_is_folder(world->tree, path) ? resolve_folder(world, path, target)
                                             : resolve_file(world, path, 0, target);
}
