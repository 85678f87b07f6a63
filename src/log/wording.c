#include "log/wording.h"

#include <ctype.h>
#include <string.h>

// Any line may have been broken anywhere, and Markdown changes quotation marks.
static const char ROOM[] = "[\\s'\"`]{0,200}+";
static const char SHORT_GAP[] = "[\\s\\S]{0,60}?";
static const char LONG_GAP[] = "[\\s\\S]{0,400}?";

// Where the next `signs` outside a field or an escape is, or the end of the text.
static const char *next_of(const char *text, const char *signs)
{
    while (*text && !strchr(signs, *text))
        text += *text == '{' ? strcspn(text, "}") + 1 : *text == '\\' ? 2 : 1;
    return text;
}

// Two spaces stand for a line's end.
static size_t plain_length(const char *text)
{
    size_t length = 0;
    while (text[length] && !strchr("{^$\\", text[length]) &&
           !text_starts_with(text + length, "..") && !text_starts_with(text + length, "  "))
        length++;
    return length;
}

static void add_cue(struct arena *arena, struct wording *wording, const char *text)
{
    const char *longest = "";
    size_t most = 0;
    while (*text) {
        text += strspn(text, " .");
        size_t length = plain_length(text);
        longest = length > most ? text : longest;
        most = length > most ? length : most;
        text += length || !*text ? length
                : *text == '{'   ? strcspn(text, "}") + 1
                : *text == '\\'  ? 2
                                 : 1;
    }
    const char *cue = text_trim(arena, text_copy(arena, longest, most));
    VEC_EACH (other, wording->cues) {
        if (strstr(cue, *other))
            return;
    }
    VEC_PUSH(arena, wording->cues, cue);
    VEC_PUSH(arena, wording->keys, text_squeeze(arena, cue));
}

struct wording wording_of(struct arena *arena, const struct log_wordings_row *row)
{
    struct wording wording = {.row = row};
    struct arena scratch = {0};
    text_list forms = {0};
    VEC_PUSH(&scratch, forms, row->wording);
    // Brackets do not nest. Each is spelled out in turn, until a form has none.
    for (size_t i = 0; i < forms.count; i++) {
        const char *form = forms.items[i];
        const char *open = next_of(form, "<");
        const char *close = next_of(open, ">");
        if (!*open)
            add_cue(arena, &wording, form);
        for (const char *at = open, *end; at < close; at = end) {
            end = next_of(at + 1, "|>");
            VEC_PUSH(&scratch, forms,
                     text_format(&scratch, "%.*s%.*s%s", (int)(open - form), form,
                                 (int)(end - at - 1), at + 1, close + 1));
        }
    }
    arena_deinit(&scratch);
    return wording;
}

static const char *field_regex(struct arena *arena, struct wording *wording, const char *name)
{
    FOR_EACH_ROW (field, log_fields) {
        if (text_equal(field->field, name)) {
            VEC_PUSH(arena, wording->fields, field);
            return text_format(arena, "(%s)", field->regex);
        }
    }
    return "(?!)";
}

// Returns the regular expression for what `*text` starts with, and moves past that.
static const char *take_element(struct arena *arena, struct wording *wording, const char **text)
{
    const char *at = (*text)++;
    if (text_starts_with(at, "..")) {
        *text = at + (at[2] == '.' ? 3 : 2);
        return at[2] == '.' ? LONG_GAP : SHORT_GAP;
    }
    if (*at == '{') {
        *text = at + strcspn(at, "}") + 1;
        return field_regex(arena, wording, text_copy(arena, at + 1, strcspn(at, "}") - 1));
    }
    if (*at == '\\')
        at = (*text)++;
    else if (strchr("<|>^$", *at))
        return *at == '<'   ? "(?:"
               : *at == '>' ? ")"
               : *at == '$' ? "\\h*+$"
                            : text_copy(arena, at, 1);
    return text_format(arena, isalnum((unsigned char)*at) ? "%c" : "\\%c", *at);
}

void wording_compile(struct arena *arena, struct wording *wording)
{
    struct arena scratch = {0};
    const char *text = wording->row->wording;
    text_list parts = {0};
    VEC_PUSH(&scratch, parts, isalpha((unsigned char)*text) ? "(?i)(?<![a-z])" : "(?i)");
    wording->fields.items = arena_alloc(arena, strlen(text) * sizeof(void *));
    wording->fields.capacity = strlen(text);
    for (bool is_first = true; *text;) {
        if (strchr(" '\"`", *text)) {
            text++;
            continue;
        }
        // Inside brackets, so that what is left out takes no room.
        bool takes_room = !is_first && !strchr("<|>$", *text) && !text_starts_with(text, "..");
        is_first &= strchr("<|>", *text) != NULL;
        if (takes_room)
            VEC_PUSH(&scratch, parts, ROOM);
        const char *element = take_element(&scratch, wording, &text);
        VEC_PUSH(&scratch, parts, element);
    }
    wording->regex = regex_compile(arena, text_join(&scratch, parts, ""));
    arena_deinit(&scratch);
}
