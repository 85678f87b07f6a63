#include "world/drive.h"

#include "base/path.h"
#include "base/windows_path.h"

#include <string.h>

static const char DRIVE[] = "/C:";

struct drive {
    struct storage storage;
    struct arena *arena;
    struct storage *folder;
    const char *mounted_at;
};

// NULL for a path that is not on the drive.
static const char *in_folder(const char *path)
{
    return text_equal(path, DRIVE) ? "/" : path_is_under(path, DRIVE) ? path + strlen(DRIVE) : NULL;
}

static void describe(struct storage *storage, struct node *node)
{
    const struct drive *drive = (struct drive *)storage;
    const char *path = node->path;
    if (!in_folder(path)) {
        node->presence = text_equal(path, "/")       ? PRESENT
                         : text_ends_with(path, ":") ? UNREADABLE
                                                     : ABSENT;
        node->kind = NODE_FOLDER;
        return;
    }
    node->path = in_folder(path);
    drive->folder->describe(drive->folder, node);
    node->path = path;
    node->executable = true; // Windows goes by the name
    const char *target = node->link_target;
    if (text_starts_with(target, "/") && !windows_path_has_drive(target)) {
        target += path_is_under(target, drive->mounted_at) ? strlen(drive->mounted_at) : 0;
        node->link_target = text_format(drive->arena, "%s/%s", DRIVE, target);
    }
}

static struct listing list(struct storage *storage, const char *path)
{
    const struct drive *drive = (struct drive *)storage;
    return in_folder(path) ? drive->folder->list(drive->folder, in_folder(path))
                           : (struct listing){.names = text_words(drive->arena, DRIVE, "/")};
}

static struct source *open_file(struct storage *storage, const char *path)
{
    struct storage *folder = ((struct drive *)storage)->folder;
    return folder->open(folder, in_folder(path));
}

static bool may_use(struct storage *storage, const char *path)
{
    struct storage *folder = ((struct drive *)storage)->folder;
    return in_folder(path) && folder->may_use(folder, in_folder(path));
}

struct storage *storage_as_drive(struct arena *arena, struct storage *folder,
                                 const char *mounted_at)
{
    struct drive *drive = ARENA_NEW(arena, struct drive);
    *drive = (struct drive){
        {describe, list, open_file, may_use, folder->read_errors}, arena, folder, mounted_at};
    return &drive->storage;
}
