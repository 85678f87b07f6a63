#include "trace/notebook.h"

#include "base/regex.h"
#include "trace/source.h"

#include <jansson.h>
#include <string.h>

// Most of a large notebook is pictures.
enum { MAX_MEGABYTES = 256 };

// These run the rest of their cell as Python, in the kernel. Any other cell magic does not.
static const char PYTHON_CELL_MAGICS[] = "\\A\\s*(%%(?:time|timeit|capture|prun|debug))\\b";

static const char *text_of(struct arena *arena, json_t *source)
{
    text_list lines = {0};
    for (size_t i = 0; i < json_array_size(source); i++) {
        if (json_is_string(json_array_get(source, i)))
            VEC_PUSH(arena, lines, json_string_value(json_array_get(source, i)));
    }
    const char *text =
        json_is_string(source) ? json_string_value(source) : text_join(arena, lines, "");
    return regex_replaced(arena, "\\r\\n?", text, "\n");
}

static const char *code_of(struct arena *arena, json_t *cell)
{
    if (!text_equal(json_string_value(json_object_get(cell, "cell_type")), "code"))
        return "";
    const char *text = text_of(arena, json_object_get(cell, "source"));
    // What a notebook installs is not there until it has run, so its imports need not be either.
    static const char installs[] = "^\\h*\\K(?:[!%].{0,200}?\\b)?(?:pip3?|uv|conda|mamba) "
                                   ".{0,200}?\\b(install|add)\\b(?:.*\\\\\\n)*.*";
    if (text_starts_with(text + strspn(text, " \n"), "%%") &&
        !regex_first(arena, PYTHON_CELL_MAGICS, text))
        return regex_first(arena, "\\b(install)\\b", text) ? CHANGES_PATH : "";
    text = regex_replaced(arena, installs, text, CHANGES_PATH);
    text = regex_replaced(arena, "^\\h*\\K%time\\h+", text, "");
    // A shell command may hold a bracket or a quote that is never closed.
    return regex_replaced(arena, "^\\h*(?:[\\w, ]+=\\h*)?\\K(?:!(?!=)|%%?[a-z])(?:.*\\\\\\n)*.*",
                          text, "pass");
}

static struct notebook read_document(struct arena *arena, json_t *document)
{
    json_t *cells = json_object_get(document, "cells");
    json_t *kernel = json_object_get(json_object_get(document, "metadata"), "kernelspec");
    const char *language = json_string_value(json_object_get(kernel, "language"));
    const char *name = json_string_value(json_object_get(kernel, "name"));
    if (!json_is_array(cells))
        return (struct notebook){.problem = "is not a notebook of format 4: it has no `cells`"};
    if (text_is_set(language) && !text_starts_with(text_lowercase(arena, language), "python"))
        return (struct notebook){.problem = "is a notebook for another language than Python"};
    text_list code = {0};
    for (size_t i = 0; i < json_array_size(cells); i++)
        VEC_PUSH(arena, code, code_of(arena, json_array_get(cells, i)));
    return (struct notebook){text_join(arena, code, "\n"),
                             .kernel = text_is_set(name) ? text_lowercase(arena, name) : NULL};
}

struct notebook notebook_read(struct tree *tree, struct arena *arena, const char *path)
{
    struct source *source =
        tree_is_file(tree, path) ? tree_open(tree, tree_find(tree, path)) : NULL;
    if (!source)
        return (struct notebook){.problem = tree_problem_text(tree, path)};
    if (source->size >> 20 >= MAX_MEGABYTES)
        return (struct notebook){
            .problem =
                text_format(arena, "passes the limit of %d MB; clear its outputs", MAX_MEGABYTES)};
    tree_find(tree, path)->read_as = text_format(tree->arena, "%s", path);
    struct arena scratch = {0};
    char *bytes = arena_alloc(&scratch, source->size + 1);
    size_t size = source->read(source, 0, bytes, source->size);
    const char *text = text_after(bytes, "\xef\xbb\xbf");
    json_error_t error;
    json_t *document = json_loadb(text, size - (size_t)(text - bytes),
                                  JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL, &error);
    arena_deinit(&scratch);
    if (!document)
        return (struct notebook){.problem = text_format(arena, "is not JSON in UTF-8: line %d: %s",
                                                        error.line, error.text)};
    struct notebook notebook = read_document(arena, document);
    json_decref(document);
    return notebook;
}
