#include "cli/draft.h"

#include "base/path.h"
#include "base/regex.h"
#include "cli/files.h"
#include "cli/platform.h"
#include "os/machine.h"
#include "snapshot/snapshot.h"

#include <errno.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static const char *clash(struct arena *arena, const char *output)
{
    return text_format(arena, "`%s` is also an input, and would be lost; give -o another name",
                       output);
}

static bool is_a_node_file(struct arena *arena, const struct options *options)
{
    const char *twin = path_join(arena, options->nodes, path_name(options->output));
    const char *text = NULL;
    return platform_same_file(options->output, twin) &&
           !read_text_file(arena, twin, SNAPSHOT_MAX_BYTES, &text) &&
           text_contains(text, "\"cudawhy_snapshot\"");
}

static bool is_part_of_image(struct arena *arena, const struct options *options)
{
    static const char *const folders[] = {"", "blobs/sha256"};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        const char *folder = path_join(arena, options->image, folders[i]);
        const char *name =
            regex_first(arena, "\\A(index\\.json|manifest\\.json|oci-layout|[\\da-f]{64}.*)\\z",
                        path_name(options->output));
        if (name && platform_same_file(options->output, path_join(arena, folder, name)))
            return true;
    }
    return false;
}

const char *output_clash(struct arena *arena, const struct options *options)
{
    if (!options->output || text_equal(options->output, "-"))
        return NULL;
    const char *named[] = {options->snapshot, options->image, options->nodes, options->log};
    text_list inputs = {0};
    for (size_t i = 0; i < COUNT_OF(named); i++) {
        if (named[i])
            VEC_PUSH(arena, inputs, named[i]);
    }
    VEC_EACH (operand, options->operands)
        VEC_PUSH(arena, inputs,
                 options->root ? text_format(arena, "%s/%s", options->root, *operand) : *operand);
    if (text_list_has(inputs, "-") || options->command == COMMAND_RUN)
        VEC_PUSH(arena, inputs, "/dev/stdin");
    bool clashes = (options->nodes && is_a_node_file(arena, options)) ||
                   (options->image && is_part_of_image(arena, options));
    VEC_EACH (input, inputs)
        clashes |= platform_same_file(options->output, *input);
    return clashes ? clash(arena, options->output) : NULL;
}

const char *output_clash_in(const struct world *world, const struct options *options)
{
    struct arena *arena = world->arena;
    if (!options->output || world->is_recorded || options->image || options->pid)
        return NULL;
    struct node output = {.path = platform_replaceable(arena, options->output)};
    struct storage *disk =
        text_starts_with(output.path, "/") ? machine_open_storage(arena, "/") : NULL;
    if (!disk)
        return NULL;
    disk->describe(disk, &output);
    machine_close_storage(disk);
    text_list paths = output.inode ? map_keys(arena, &world->tree->nodes) : (text_list){0};
    VEC_EACH (path, paths) {
        const struct node *node = map_get(&world->tree->nodes, *path);
        bool is_input = node->read_as ||
                        (node->binary &&
                         (binary_header(node->binary)->has_format || binary_shebang(node->binary)));
        if (is_input && node->inode == output.inode && node->device == output.device)
            return clash(arena, options->output);
    }
    return NULL;
}

static const char *cannot_write(struct arena *arena, const char *name, int error)
{
    return text_format(arena, "cannot write to `%s`: %s", name, strerror(error));
}

const char *draft_start(struct arena *arena, const char *name, struct draft *draft)
{
    *draft = (struct draft){stdout, .name = name};
    if (!name || text_equal(name, "-"))
        return NULL;
    draft->final_path = platform_replaceable(arena, name);
    // Programs that watch a folder pass over a name with a dot. In a container each run may have
    // the same process number.
    const char *path = draft->final_path;
    const char *last = regex_first(
        arena, machine_system() == SYSTEM_WINDOWS ? "([^/\\\\:]*)\\z" : "([^/]*)\\z", path);
    if (path)
        draft->temporary =
            text_format(arena, "%.*s.%.200s.%d-%x.part", (int)(strlen(path) - strlen(last)), path,
                        last, (int)getpid(), (unsigned)time(NULL));
    draft->out = path ? platform_open_draft(draft->temporary, path) : fopen(name, "ab");
    return draft->out ? NULL : cannot_write(arena, name, errno);
}

const char *draft_finish(struct arena *arena, struct draft *draft)
{
    if (draft->out == stdout)
        return NULL;
    bool is_whole = fflush(draft->out) == 0 && !ferror(draft->out);
    if (is_whole && draft->temporary)
        is_whole = platform_settle(draft->out, draft->temporary, draft->final_path);
    int error = errno;
    if (fclose(draft->out) != 0 && is_whole && !draft->temporary)
        return cannot_write(arena, draft->name, errno);
    return is_whole ? NULL : cannot_write(arena, draft->name, error);
}

void draft_abandon(struct draft *draft)
{
    if (draft->out != stdout)
        fclose(draft->out);
}

bool draft_copy(FILE *draft, FILE *to)
{
    char bytes[16 << 10];
    rewind(draft);
    for (size_t count; (count = fread(bytes, 1, sizeof(bytes), draft));)
        fwrite(bytes, 1, count, to);
    return !ferror(draft) && fflush(to) == 0 && !ferror(to);
}
