// What the files that implement machine.h for Windows share.
#pragma once

#include "os/storage.h"

char *machine_narrowed(struct arena *arena, const wchar_t *text, size_t count);
wchar_t *machine_widened(struct arena *arena, const char *text);

// What a file or folder with this reparse data stands for. A link gets its `link_target`; other
// reparse points, such as a cloud's placeholders and mounted volumes, leave the node as it is.
// `root` is the storage's folder as "/C:/x", or NULL for the whole machine.
void machine_follow_reparse(struct arena *arena, const void *data, size_t size, const char *root,
                            struct node *node);
