#include "packages/wheel_tags.h"

#include "base/regex.h"
#include "packages/release.h"

enum { MOST_PATCHES = 30 };
enum tag { TAG_PLATFORM = 1, TAG_ABI, TAG_PYTHON };

// None for a file that has been renamed.
static text_list tags_of(struct arena *arena, const char *name, enum tag tag)
{
    text_list parts = text_split(arena, regex_first(arena, "(?s)\\A(.*)\\.whl\\z", name), "-");
    return text_words(arena, parts.count >= 5 ? parts.items[parts.count - tag] : NULL, ".");
}

static struct version glibc_of_tag(struct arena *arena, const char *tag)
{
    static const char *const aliases[][2] = {
        {"manylinux1_", "2.5"}, {"manylinux2010_", "2.12"}, {"manylinux2014_", "2.17"}};
    for (size_t i = 0; i < COUNT_OF(aliases); i++) {
        if (text_starts_with(tag, aliases[i][0]))
            return version_parse(aliases[i][1]);
    }
    const char *minor = regex_first(arena, "\\Amanylinux_2_(\\d+)", tag);
    return version_parse(minor ? text_format(arena, "2.%s", minor) : NULL);
}

const char *wheel_platform_refusal(struct arena *arena, const char *name,
                                   struct wheel_platform platform, bool *needs_libc)
{
    struct version glibc = platform.glibc;
    // On Linux this takes `manylinux` and `linux`, and leaves `musllinux` out.
    const char *pattern = platform.system == SYSTEM_WINDOWS ? "win_amd64"
                          : platform.system == SYSTEM_MACOS ? "macosx_*"
                          : platform.machine ? text_format(arena, "[ml][ai]n*_%s", platform.machine)
                                             : "*linux*";
    text_list tags = tags_of(arena, name, TAG_PLATFORM);
    struct version least = {0};
    VEC_EACH (tag, tags) {
        struct version wanted = glibc_of_tag(arena, *tag);
        bool is_ours = text_matches_glob(*tag, pattern);
        if (text_equal(*tag, "any") || (is_ours && !version_below(glibc, wanted)))
            return NULL;
        least = is_ours && !version_below(least, wanted) ? wanted : least;
    }
    *needs_libc = version_known(least);
    if (*needs_libc)
        return text_format(arena, "it needs glibc %s, and this system has %s", least.text,
                           glibc.text);
    return tags.count
               ? text_format(arena, "it is for `%s`, which this system is not", tags.items[0])
               : NULL;
}

const char *wheel_python_refusal(struct arena *arena, const char *name, struct wheel_python python)
{
    const char *title = python.version;
    struct version own = version_parse(title);
    text_list abis = tags_of(arena, name, TAG_ABI);
    text_list tags = tags_of(arena, name, TAG_PYTHON);
    bool is_free_threaded = text_ends_with(title, "t");
    VEC_EACH (tag, tags) {
        const char *digits = regex_first(arena, "\\A(?:cp|py)(\\d+)\\z", *tag);
        struct version wanted =
            version_parse(digits ? text_format(arena, "%c.%s", *digits, digits + 1) : NULL);
        bool takes_later = text_starts_with(*tag, "py") || text_list_has(abis, "abi3");
        bool abi_fits = text_list_has(abis, "none") ||
                        (abis.count && text_ends_with(abis.items[0], "t") == is_free_threaded);
        if (digits && abi_fits && wanted.part[0] == own.part[0] &&
            (takes_later ? version_at_least(own, wanted) : !version_differs(own, wanted)))
            return NULL;
    }
    return tags.count && abis.count && version_known(own)
               ? text_format(arena, "it is for `%s-%s`, and `%s` is Python %s", tags.items[0],
                             abis.items[0], python.executable, title)
               : NULL;
}

const char *wheel_release_refusal(struct arena *arena, const char *metadata,
                                  struct wheel_python python)
{
    const char *range = regex_first(arena, "^Requires-Python: *(.*)", metadata);
    struct version own = version_parse(python.version);
    // The files do not show Python's patch release.
    bool may_fit = own.count != 2;
    for (int patch = 0; !may_fit && patch < MOST_PATCHES; patch++)
        may_fit = release_meets(text_format(arena, "%s.%d", own.text, patch), range);
    return may_fit ? NULL
                   : text_format(arena, "it is for Python %s, and `%s` is %s", range,
                                 python.executable, own.text);
}
