#include "cli/files.h"

#include "formats/text_stream.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

const char *input_title(struct arena *arena, const char *name)
{
    return text_equal(name, "-") ? "the input" : text_format(arena, "`%s`", name);
}

static const char *read_stream(struct arena *arena, FILE *file, size_t limit, const char **text)
{
    struct text_stream stream = text_stream_open(arena, file);
    const char *error = NULL;
    char *bytes = NULL;
    size_t size = 0;
    for (size_t room = 0; !error && !stream.has_ended;) {
        if (room - size <= TEXT_BLOCK_ROOM)
            bytes = allocated_or_exit(realloc(bytes, room = 2 * (room + TEXT_BLOCK_ROOM)));
        size_t count = text_stream_read(&stream, bytes + size);
        error = memchr(bytes + size, '\0', count)
                    ? "is not text: it is a binary or compressed file, or UTF-16 without a "
                      "byte-order mark"
                    : stream.error;
        size += count;
        if (size > limit)
            error = text_format(arena, "is larger than %zu MB", limit >> 20);
    }
    *text = error ? "" : text_copy(arena, bytes, size);
    free(bytes);
    return error;
}

const char *read_text_file(struct arena *arena, const char *name, size_t limit, const char **text)
{
    FILE *file = text_equal(name, "-") ? stdin : fopen(name, "rb");
    if (!file)
        return text_format(arena, "cannot open `%s`: %s", name, strerror(errno));
    const char *error = read_stream(arena, file, limit, text);
    if (file != stdin)
        fclose(file);
    return error ? text_format(arena, "%s %s", input_title(arena, name), error) : NULL;
}

const char *parse_json(struct arena *arena, const char *name, const char *text, json_t **document)
{
    json_error_t error;
    *document = json_loads(text, 0, &error);
    if (*document)
        return NULL;
    bool is_cut = json_error_code(&error) == json_error_premature_end_of_input;
    return text_format(arena, "%s is %s: line %d: %s", input_title(arena, name),
                       !*text   ? "empty"
                       : is_cut ? "cut short"
                                : "not JSON",
                       error.line, error.text);
}

const char *read_json_file(struct arena *arena, const char *name, size_t limit, json_t **document)
{
    struct arena scratch = {0};
    const char *text = "";
    const char *error = read_text_file(&scratch, name, limit, &text);
    error = error ? text_format(arena, "%s", error) : parse_json(arena, name, text, document);
    arena_deinit(&scratch);
    return error;
}
