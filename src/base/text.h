// NUL-terminated strings in an arena. The predicates take NULL as "no text" and answer false.
#pragma once

#include "base/vec.h"

#include <stdarg.h>
#include <stdbool.h>

#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

typedef VEC(const char *) text_list;

char *text_copy(struct arena *arena, const char *text, size_t length);
PRINTF_LIKE(2, 3) char *text_format(struct arena *arena, const char *format, ...);
PRINTF_LIKE(2, 0) char *text_vformat(struct arena *arena, const char *format, va_list arguments);
// What follows the prefix; all of the text if it does not start so.
const char *text_after(const char *text, const char *prefix);
char *text_trim(struct arena *arena, const char *text);
char *text_lowercase(struct arena *arena, const char *text); // of its ASCII letters
// Only its ASCII letters and digits, in lowercase.
char *text_squeeze(struct arena *arena, const char *text);

bool text_is_set(const char *text); // neither NULL nor empty
bool text_is_ascii(const char *text);
bool text_equal(const char *text, const char *other);
bool text_equal_any_case(const char *text, const char *other); // of ASCII letters
bool text_starts_with(const char *text, const char *prefix);
bool text_ends_with(const char *text, const char *suffix);
bool text_contains(const char *text, const char *part);
bool text_matches_glob(const char *text, const char *pattern);

// Splits at each of `separators` and keeps empty fields. NULL and "" give no field at all.
text_list text_split(struct arena *arena, const char *text, const char *separators);
// As text_split(), without the empty fields.
text_list text_words(struct arena *arena, const char *text, const char *separators);
char *text_join(struct arena *arena, text_list list, const char *separator);

bool text_list_has(text_list list, const char *text);
void text_list_add_once(struct arena *arena, text_list *list, const char *text);
text_list text_list_sorted(struct arena *arena, text_list list);

// Returns `text` as one word for a POSIX shell, quoted only if it needs to be.
const char *text_shell_word(struct arena *arena, const char *text);
