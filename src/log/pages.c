#include "log/pages.h"

#include "base/regex.h"
#include "findings_manual.h"
#include "knowledge/errors.h"
#include "log/examine_log.h"

#include <string.h>

// A heading names codes in backticks, or errors by their numbers.
static const char *section(struct arena *arena, const char *name)
{
    const char *manual = text_copy(arena, (const char *)FINDINGS_MANUAL, sizeof(FINDINGS_MANUAL));
    return regex_first(
        arena, text_format(arena, "^### .*%s.*\\n\\n((?:[^#].*\\n|\\n)*?)\\n*(?:^#|\\z)", name),
        manual);
}

static const struct cuda_errors_row *error_named(struct arena *arena, const char *word)
{
    const char *digits = regex_first(arena, "(?i)\\A(?:error[ -]?)?(\\d{1,4})\\z", word);
    if (digits)
        return cuda_error_numbered(digits);
    const char *squeezed = text_squeeze(arena, word);
    size_t length = 0;
    const struct cuda_errors_row *row = cuda_error_starting(squeezed, &length);
    bool is_name = regex_first(arena, "(?i)\\A(cuda_?error\\w+)\\z", word);
    return is_name && length == strlen(squeezed) ? row : NULL;
}

bool page_find(struct arena *arena, const char *word, struct page *page)
{
    *page = (struct page){.error = error_named(arena, word)};
    page->code = page->error ? first_code_of(page->error->symptom)
                             : regex_first(arena, "\\A([a-z]+(?:-[a-z]+)+)\\z", word);
    if (page->error)
        page->text = section(
            arena, text_format(arena, "(?<=Error |Errors |, | and )%s\\b", page->error->number));
    if (page->code && !page->text)
        page->text = section(arena, text_format(arena, "`%s`", page->code));
    return page->text;
}

text_list page_codes(struct arena *arena)
{
    return regex_all(arena, "^### `(.*)`$",
                     text_copy(arena, (const char *)FINDINGS_MANUAL, sizeof(FINDINGS_MANUAL)));
}
