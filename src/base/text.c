#include "base/text.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

char *text_copy(struct arena *arena, const char *text, size_t length)
{
    return memcpy(arena_alloc(arena, length + 1), text, length);
}

// clang-tidy 14 loses sight of va_start() in each file after its first.
// NOLINTBEGIN(clang-analyzer-valist.Uninitialized)
char *text_vformat(struct arena *arena, const char *format, va_list arguments)
{
    char usual[256];
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(usual, sizeof(usual), format, arguments);
    char *text = allocated_or_exit(length < 0 ? NULL : arena_alloc(arena, (size_t)length + 1));
    if ((size_t)length < sizeof(usual))
        memcpy(text, usual, length);
    else
        vsnprintf(text, (size_t)length + 1, format, again);
    va_end(again);
    return text;
}
// NOLINTEND(clang-analyzer-valist.Uninitialized)

char *text_format(struct arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = text_vformat(arena, format, arguments);
    va_end(arguments);
    return text;
}

const char *text_after(const char *text, const char *prefix)
{
    return text_starts_with(text, prefix) ? text + strlen(prefix) : text;
}

char *text_trim(struct arena *arena, const char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    size_t length = strlen(text);
    while (length && isspace((unsigned char)text[length - 1]))
        length--;
    return text_copy(arena, text, length);
}

char *text_lowercase(struct arena *arena, const char *text)
{
    char *lower = text_copy(arena, text, strlen(text));
    for (char *next = lower; *next; next++)
        *next = (char)(*next >= 'A' && *next <= 'Z' ? *next - 'A' + 'a' : *next);
    return lower;
}

char *text_squeeze(struct arena *arena, const char *text)
{
    char *squeezed = arena_alloc(arena, strlen(text) + 1);
    for (char *end = squeezed; *text; text++) {
        char lower = (char)(*text | ('a' - 'A'));
        if ((lower >= 'a' && lower <= 'z') || (*text >= '0' && *text <= '9'))
            *end++ = lower;
    }
    return squeezed;
}

bool text_is_set(const char *text)
{
    return text && *text;
}

bool text_is_ascii(const char *text)
{
    while (text && *text && !(*text & 0x80))
        text++;
    return text && !*text;
}

bool text_equal(const char *text, const char *other)
{
    return text && other && strcmp(text, other) == 0;
}

bool text_equal_any_case(const char *text, const char *other)
{
    return text && other && strcasecmp(text, other) == 0;
}

bool text_starts_with(const char *text, const char *prefix)
{
    return text && strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends_with(const char *text, const char *suffix)
{
    size_t length = text ? strlen(text) : 0;
    size_t suffix_length = strlen(suffix);
    return text && length >= suffix_length &&
           memcmp(text + length - suffix_length, suffix, suffix_length) == 0;
}

bool text_contains(const char *text, const char *part)
{
    return text && strstr(text, part);
}

bool text_matches_glob(const char *text, const char *pattern)
{
    // Most patterns are told from the text by their first few letters, and fnmatch() is slow.
    for (; text && *pattern != '*' && *pattern != '?' && *pattern != '[' && *pattern != '\\';
         text++, pattern++) {
        if (*text != *pattern || !*text)
            return *text == *pattern;
    }
    return text && fnmatch(pattern, text, 0) == 0;
}

static text_list split(struct arena *arena, const char *text, const char *separators,
                       bool keep_empty)
{
    text_list fields = {0};
    for (bool more = text_is_set(text); more; text++) {
        size_t length = strcspn(text, separators);
        if (length || keep_empty)
            VEC_PUSH(arena, fields, text_copy(arena, text, length));
        text += length;
        more = *text != '\0';
    }
    return fields;
}

text_list text_split(struct arena *arena, const char *text, const char *separators)
{
    return split(arena, text, separators, true);
}

text_list text_words(struct arena *arena, const char *text, const char *separators)
{
    return split(arena, text, separators, false);
}

char *text_join(struct arena *arena, text_list list, const char *separator)
{
    size_t size = 1;
    for (size_t i = 0; i < list.count; i++)
        size += strlen(list.items[i]) + strlen(separator);
    char *joined = arena_alloc(arena, size);
    char *end = joined;
    for (size_t i = 0; i < list.count; i++)
        end = stpcpy(stpcpy(end, i ? separator : ""), list.items[i]);
    return joined;
}

bool text_list_has(text_list list, const char *text)
{
    for (size_t i = 0; i < list.count; i++) {
        if (text_equal(list.items[i], text))
            return true;
    }
    return false;
}

void text_list_add_once(struct arena *arena, text_list *list, const char *text)
{
    if (!text_list_has(*list, text))
        VEC_PUSH(arena, *list, text);
}

static int compare_texts(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

text_list text_list_sorted(struct arena *arena, text_list list)
{
    text_list sorted = {0};
    VEC_EACH (item, list)
        VEC_PUSH(arena, sorted, *item);
    if (sorted.count)
        qsort(sorted.items, sorted.count, sizeof(*sorted.items), compare_texts);
    return sorted;
}

const char *text_shell_word(struct arena *arena, const char *text)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@%";
    if (*text && text[strspn(text, plain)] == '\0')
        return text;
    return text_format(arena, "'%s'", text_join(arena, text_split(arena, text, "'"), "'\\''"));
}
