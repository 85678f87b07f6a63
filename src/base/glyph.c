#include "base/glyph.h"

#include <stdbool.h>
#include <string.h>
#include <wchar.h>

struct glyph glyph_at(const char *text)
{
    if (*text >= ' ' && *text <= '~')
        return (struct glyph){1, 1};
    wchar_t character = 0;
    size_t bytes = mbrtowc(&character, text, strnlen(text, 4), &(mbstate_t){0});
    // In the C locale, musl passes any byte as a character of its own.
    if (bytes <= 1 || bytes > 4)
        return (struct glyph){1, -1};
    // These have no width, and can reverse the order of what follows.
    bool is_format = character >= 0x200b && character <= 0x206f && wcwidth(character) == 0;
    return (struct glyph){bytes, is_format ? -1 : wcwidth(character)};
}
