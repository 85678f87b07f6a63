#include "cli/diff.h"

#include "base/path.h"
#include "cli/files.h"
#include "cli/worlds.h"
#include "fix/fixes.h"
#include "report/comparison.h"
#include "snapshot/snapshot.h"

#include <string.h>
#include <sys/stat.h>

// A pipe is not looked into, since it can be read only once.
static bool is_a_snapshot(const char *word)
{
    struct stat status;
    if (text_equal(path_name(word), "kernel.json"))
        return false;
    if (text_equal(word, "-") || text_ends_with(word, ".json"))
        return true;
    if (stat(word, &status) != 0 || !S_ISREG(status.st_mode))
        return stat(word, &status) == 0 && S_ISFIFO(status.st_mode);
    struct arena scratch = {0};
    const char *text = NULL;
    bool is_json = !read_text_file(&scratch, word, SNAPSHOT_MAX_BYTES, &text) &&
                   text[strspn(text, " \t\r\n")] == '{';
    arena_deinit(&scratch);
    return is_json;
}

static const char *open_side(struct arena *arena, struct options options, const char *word,
                             struct subject *subject, struct side *side)
{
    if (is_a_snapshot(word))
        options.snapshot = word;
    const char *error = subject_open(arena, &options, options.snapshot ? NULL : word, subject);
    if (error)
        return error;
    *side = (struct side){word, subject->world, .question = subject->question};
    error = diagnose(&side->world, &side->question, &side->diagnosis);
    error = error ? error : read_errors_first(tree_read_errors(side->world.tree));
    if (error)
        subject_close(subject);
    else
        find_fixes(&side->world, &side->question, &side->diagnosis);
    return error;
}

enum exit_status tell_differences(struct arena *arena, const struct options *options, FILE *out)
{
    struct subject subjects[2];
    struct side sides[2];
    const char *error = open_side(arena, *options, options->operands.items[0], subjects, sides);
    if (error)
        return fail(arena, options, error);
    error = open_side(arena, *options, options->operands.items[1], subjects + 1, sides + 1);
    if (error) {
        subject_close(subjects);
        return fail(arena, options, error);
    }
    contrast_list contrasts = compare_sides(sides);
    struct terminal terminal = terminal_on(out, &sides[sides[0].world.is_recorded].world, options);
    if (options->format == FORMAT_JSON)
        json_print_comparison(out, sides, contrasts);
    else
        text_print_comparison(&terminal, sides, contrasts);
    subject_close(subjects);
    subject_close(subjects + 1);
    return contrasts.count ? EXIT_BROKEN : EXIT_SOUND;
}
