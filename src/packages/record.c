#include "packages/record.h"

#include <stdlib.h>
#include <string.h>

bool record_next(const char **text, struct record_entry *entry)
{
    if (!text_is_set(*text))
        return false;
    const char *end = strchrnul(*text, '\n');
    // A path is in quotes if it has a comma.
    bool is_quoted = **text == '"';
    const char *path = *text + is_quoted;
    const char *path_end = memchr(path, is_quoted ? '"' : ',', (size_t)(end - path));
    path_end = path_end ? path_end : end;
    *entry = (struct record_entry){path, (size_t)(path_end - path), path_end};
    *text = end + (*end != '\0');
    return true;
}

bool record_find(const char *text, const char *path, struct record_entry *entry)
{
    // A search for the path is far quicker than a walk over ten thousand lines.
    for (const char *at = text && *path ? strstr(text, path) : NULL; at;
         at = strstr(at + 1, path)) {
        const char *line = at - (at > text && at[-1] == '"');
        if ((line == text || line[-1] == '\n') && record_next(&line, entry) &&
            entry->length == strlen(path))
            return true;
    }
    return false;
}

uint64_t record_size(const struct record_entry *entry)
{
    const char *comma = memrchr(entry->rest, ',', strcspn(entry->rest, "\n"));
    return comma && comma[1] >= '0' && comma[1] <= '9' ? strtoull(comma + 1, NULL, 10) : 0;
}
