#include "knowledge/table.h"

#include "base/text.h"

bool table_confirms(const char *source, const char *column)
{
    struct arena scratch = {0};
    text_list marks = text_words(&scratch, source, ",");
    bool doubted = text_list_has(marks, "unconfirmed") ||
                   text_list_has(marks, text_format(&scratch, "unconfirmed:%s", column)) ||
                   text_list_has(marks, text_format(&scratch, "inferred:%s", column));
    arena_deinit(&scratch);
    return !doubted;
}

bool table_has(const char *cell)
{
    return !text_equal(cell, "-") && !text_equal(cell, "?");
}
