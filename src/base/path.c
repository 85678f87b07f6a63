#include "base/path.h"

#include <string.h>

const char *path_join(struct arena *arena, const char *folder, const char *name)
{
    if (name[0] == '/')
        return name;
    if (name[0] == '\0')
        return folder;
    size_t folder_length = strlen(folder);
    size_t name_size = strlen(name) + 1;
    char *path = arena_alloc(arena, folder_length + 1 + name_size);
    char *end = mempcpy(path, folder, folder_length);
    if (!folder_length || end[-1] != '/')
        *end++ = '/';
    memcpy(end, name, name_size);
    return path;
}

const char *path_parent(struct arena *arena, const char *path)
{
    const char *slash = strrchr(path, '/');
    if (!slash)
        return ".";
    return slash == path ? "/" : text_copy(arena, path, slash - path);
}

const char *path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool path_is_under(const char *path, const char *folder)
{
    return text_starts_with(path, folder) &&
           (text_ends_with(folder, "/") || path[strlen(folder)] == '/');
}
