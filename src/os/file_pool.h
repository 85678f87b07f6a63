// The open files of a storage, on any system: a pool of handles, and a cache of small reads.
#pragma once

#include "formats/bytes.h"
#include "os/read_errors.h"

// A descriptor, or a HANDLE.
typedef intptr_t file_handle;

enum { NO_FILE = -1 };

#define REST_NOT_KEPT SIZE_MAX

struct file_calls {
    // NO_FILE if it cannot be opened. If that is a read error, the call notes it.
    file_handle (*open)(void *owner, const char *path, uint64_t *size);
    // 0 at the end, and after a failure. REST_NOT_KEPT where a storage holds only a file's start.
    size_t (*read)(file_handle file, uint64_t offset, void *buffer, size_t size);
    void (*close)(file_handle file);
};

// It lives in the arena of `read errors`, to which it adds each file that ends early or changes
// size.
struct file_pool *file_pool_new(struct read_errors *read_errors, struct file_calls calls,
                                void *owner);
// NULL if the file cannot be opened. `path` must live as long as the source.
struct source *file_pool_open(struct file_pool *pool, const char *path);
// Gives back every handle. A file that is read later is opened again.
void file_pool_close(struct file_pool *pool);
