// Reparse points, as [MS-FSCC] lays them out.
#include "os/windows/machine.h"

#include "base/windows_path.h"

#include <string.h>
#include <windows.h>

#define TAG_WSL_LINK 0xa000001dU
#define TAG_FIRST_SPECIAL 0x80000023U // a socket, and then WSL's pipes and devices
#define TAG_LAST_SPECIAL 0x80000026U

struct reparse_header {
    uint32_t tag;
    uint16_t size;
    uint16_t reserved;
};

// Followed by the names, in a symbolic link after 32 bits of flags.
struct link_header {
    uint16_t target_offset;
    uint16_t target_bytes;
    uint16_t shown_offset;
    uint16_t shown_bytes;
};

static char *link_name(struct arena *arena, const char *body, size_t size, size_t names_at)
{
    const struct link_header *link = (const void *)body;
    if (size < names_at || (size_t)link->target_offset + link->target_bytes > size - names_at)
        return NULL;
    return machine_narrowed(arena, (const wchar_t *)(body + names_at + link->target_offset),
                            link->target_bytes / sizeof(wchar_t));
}

// After a version come the package, the application and the program, each ended by a NUL.
static char *alias_program(struct arena *arena, const char *body, size_t size)
{
    const wchar_t *units = (const void *)body;
    size_t count = size / sizeof(*units);
    size_t at = sizeof(uint32_t) / sizeof(*units);
    for (int skipped = 0; skipped < 2 && at < count; skipped++)
        at += wcsnlen(units + at, count - at) + 1;
    return at < count ? machine_narrowed(arena, units + at, wcsnlen(units + at, count - at)) : NULL;
}

// A target outside the root was written by the system that the root holds, and names its drive.
static const char *inside_root(const char *path, const char *root)
{
    size_t length = strlen(root);
    bool is_below = strncasecmp(path, root, length) == 0 && strchr("/", path[length]);
    const char *rest = is_below ? path + length : strchrnul(path + 1, '/');
    return *rest ? rest : "/";
}

static const char *inner_target(struct arena *arena, char *target, const char *root,
                                const char *link)
{
    if (text_starts_with(target, "\\??\\")) {
        target += strlen("\\??\\");
        if (!windows_path_has_drive(target))
            return text_starts_with(target, "UNC\\")
                       ? windows_path_resolve(arena, "/", text_format(arena, "\\%s", target + 3))
                       : NULL;
    }
    if (windows_path_has_drive(target) || target[0] == '\\') {
        const char *path = windows_path_resolve(arena, root ? "/C:" : link, target);
        bool is_local = !text_starts_with(path, NETWORK_DRIVE);
        return root && is_local ? inside_root(path, target[0] == '\\' ? "/C:" : root) : path;
    }
    for (char *next = target; (next = strchr(next, '\\'));)
        *next = '/';
    return target;
}

static void make_link(struct node *node, const char *target)
{
    node->kind = NODE_LINK;
    node->presence = text_is_set(target) ? PRESENT : UNREADABLE;
    node->link_target = target ? target : "";
}

void machine_follow_reparse(struct arena *arena, const void *data, size_t size, const char *root,
                            struct node *node)
{
    const struct reparse_header *header = data;
    if (size < sizeof(*header))
        return;
    const char *body = (const char *)(header + 1);
    size -= sizeof(*header);
    uint32_t tag = header->tag;
    if (tag == IO_REPARSE_TAG_MOUNT_POINT || tag == IO_REPARSE_TAG_SYMLINK) {
        size_t flags = tag == IO_REPARSE_TAG_SYMLINK ? sizeof(uint32_t) : 0;
        char *name = link_name(arena, body, size, sizeof(struct link_header) + flags);
        if (!text_starts_with(name, "\\??\\Volume{"))
            make_link(node, name ? inner_target(arena, name, root, node->path) : NULL);
    } else if (tag == IO_REPARSE_TAG_APPEXECLINK) {
        char *program = alias_program(arena, body, size);
        node->kind = NODE_SPECIAL;
        if (program && windows_path_has_drive(program))
            make_link(node, inner_target(arena, program, root, node->path));
    } else if (tag == TAG_WSL_LINK && size > sizeof(uint32_t)) {
        make_link(node, text_copy(arena, body + sizeof(uint32_t), size - sizeof(uint32_t)));
    } else if (tag >= TAG_FIRST_SPECIAL && tag <= TAG_LAST_SPECIAL) {
        node->kind = NODE_SPECIAL;
    }
}
