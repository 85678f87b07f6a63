#include "knowledge/library_names.h"

#include "base/path.h"
#include "knowledge/table.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum { HASH_DIGITS = 8, FIRST_JOINED_NUMBER = 20 };

static const char DYLIB[] = ".dylib";
static const char HEX[] = "0123456789abcdefABCDEF";

// The DLLs whose names are not their SONAMEs' without `lib`.
static const char *const RENAMED[][2] = {{"nvcuda.dll", "libcuda.so.1"},
                                         {"nvml.dll", "libnvidia-ml.so.1"}};

static bool has_ending(const char *name, const char *ending)
{
    size_t length = name ? strlen(name) : 0;
    return length > strlen(ending) && strcasecmp(name + length - strlen(ending), ending) == 0;
}

bool library_is_named_for(enum system system, const char *name)
{
    if (system == SYSTEM_WINDOWS)
        return has_ending(name, ".dll") || has_ending(name, ".pyd");
    return text_ends_with(name, ".so") ||
           (system == SYSTEM_MACOS ? text_ends_with(name, DYLIB) : text_contains(name, ".so."));
}

// Where "64_12" or "_120_0" starts, or else what follows the name; delvewheel adds a long hash.
static size_t dll_stem_length(const char *name)
{
    size_t length = strlen(name) - strlen(".dll");
    for (size_t at = 1; at < length; at++) {
        size_t bits =
            text_starts_with(name + at, "64_") || text_starts_with(name + at, "32_") ? 2 : 0;
        if ((name[at + bits] == '_' && isdigit((unsigned char)name[at + bits + 1])) ||
            (name[at] == '-' && strspn(name + at + 1, HEX) >= HASH_DIGITS))
            return at;
    }
    return length;
}

// Windows ignores case, so the table's spelling is taken.
static const char *dll_stem(struct arena *arena, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(RENAMED); i++) {
        if (text_equal_any_case(name, RENAMED[i][0]))
            return library_stem(arena, RENAMED[i][1]);
    }
    const char *stem =
        text_lowercase(arena, text_format(arena, "lib%.*s", (int)dll_stem_length(name), name));
    if (text_equal(stem, "libcuda"))
        return name; // only nvcuda.dll is the driver
    FOR_EACH_ROW (row, components) {
        if (text_equal_any_case(stem, row->stem))
            return row->stem;
    }
    return stem;
}

const char *library_stem(struct arena *arena, const char *name)
{
    if (has_ending(name, ".dll"))
        return dll_stem(arena, name);
    if (text_ends_with(name, DYLIB))
        return text_copy(arena, name, strcspn(name, "."));
    const char *suffix = strstr(name, ".so");
    size_t length = suffix ? (size_t)(suffix - name) : strlen(name);
    if (length > HASH_DIGITS && strchr("-.", name[length - HASH_DIGITS - 1]) &&
        strspn(name + length - HASH_DIGITS, "0123456789abcdef") == HASH_DIGITS)
        length -= HASH_DIGITS + 1;
    return text_copy(arena, name, length);
}

static struct version dll_version(const char *name)
{
    FOR_EACH_ROW (row, sonames) {
        if (text_equal_any_case(row->dll, name))
            return library_name_version(row->soname);
    }
    const char *digits = strchr(name + dll_stem_length(name), '_');
    struct version number = version_parse(digits ? digits + 1 : NULL);
    if (number.count != 1)
        return (struct version){0}; // CUPTI is named for a year
    // A toolkit's own number runs together: cudart64_101.dll is 10.1, and cudart64_12.dll is 12.
    return number.part[0] < FIRST_JOINED_NUMBER
               ? number
               : version_make(number.part[0] / 10, number.part[0] % 10, -1);
}

struct version library_name_version(const char *name)
{
    const char *own = name ? path_name(name) : NULL;
    if (has_ending(own, ".dll"))
        return dll_version(own);
    if (own && text_ends_with(own, DYLIB))
        return version_parse(strchr(own, '.') + 1);
    const char *suffix = name ? strstr(name, ".so.") : NULL;
    return version_parse(suffix ? suffix + strlen(".so.") : NULL);
}

const char *library_linux_name(struct arena *arena, const char *name)
{
    if (!has_ending(name, ".dll") && !text_ends_with(name, DYLIB))
        return name;
    for (size_t i = 0; i < COUNT_OF(RENAMED); i++) {
        if (text_equal_any_case(name, RENAMED[i][0]))
            return RENAMED[i][1];
    }
    struct version version = library_name_version(name);
    return text_format(arena, "%s.so%s%s", library_stem(arena, name), version.count ? "." : "",
                       version.text);
}

bool library_name_starts(const char *name, const char *start)
{
    struct arena scratch = {0};
    bool starts = name && text_starts_with(library_linux_name(&scratch, path_name(name)), start);
    arena_deinit(&scratch);
    return starts;
}

static const char *dll_name(struct arena *arena, const char *soname)
{
    for (size_t i = 0; i < COUNT_OF(RENAMED); i++) {
        if (text_equal(soname, RENAMED[i][1]))
            return RENAMED[i][0];
    }
    FOR_EACH_ROW (row, sonames) {
        if (text_equal(row->soname, soname) && table_has(row->dll))
            return row->dll;
    }
    return text_format(arena, "%s64_%s.dll", text_after(library_stem(arena, soname), "lib"),
                       text_squeeze(arena, library_name_version(soname).text));
}

const char *library_name_on(struct arena *arena, enum system system, const char *soname)
{
    if (!soname || system == SYSTEM_LINUX)
        return soname;
    if (system == SYSTEM_WINDOWS)
        return dll_name(arena, soname);
    const char *stem = library_stem(arena, soname);
    struct version version = library_name_version(text_equal(stem, "libcuda") ? NULL : soname);
    return text_format(arena, "%s%s%s%s", stem, version.count ? "." : "", version.text, DYLIB);
}

const struct windows_dlls_row *windows_dll_find(const char *name)
{
    struct arena scratch = {0};
    const char *lower = text_lowercase(&scratch, name);
    const struct windows_dlls_row *row = windows_dlls_rows;
    while (row->source && !text_matches_glob(lower, row->dll))
        row++;
    arena_deinit(&scratch);
    return row->source ? row : NULL;
}
