#include "os/file_pool.h"

#include "base/path.h"

#include <string.h>

// A folder may hold more binaries than a process may have open, so handles are reused.
enum { MAX_OPEN_FILES = 128 };

// Symbol look-ups make tens of thousands of tiny reads, most of them near an earlier one. More
// blocks would cost more in fresh pages than they save in reads.
enum { BLOCK_BYTES = 2048, BLOCK_COUNT = 61 };

struct block {
    const struct open_file *file;
    uint64_t number;
    size_t size;
    uint8_t bytes[BLOCK_BYTES];
};

struct file_pool {
    struct read_errors *read_errors;
    struct file_calls calls;
    void *owner;
    struct open_file *open_files[MAX_OPEN_FILES];
    size_t next_slot;
    size_t files_opened;
    struct block blocks[BLOCK_COUNT];
};

struct open_file {
    struct source source;
    struct file_pool *pool;
    const char *path;
    file_handle handle;
    size_t first_block;
};

static void release(struct open_file *file)
{
    if (file && file->handle != NO_FILE) {
        file->pool->calls.close(file->handle);
        file->handle = NO_FILE;
    }
}

static bool acquire(struct open_file *file, uint64_t *size)
{
    struct file_pool *pool = file->pool;
    struct open_file **slot = &pool->open_files[pool->next_slot++ % MAX_OPEN_FILES];
    release(*slot);
    file->handle = pool->calls.open(pool->owner, file->path, size);
    *slot = file->handle != NO_FILE ? file : NULL;
    return file->handle != NO_FILE;
}

// The kernel's files claim a size that they do not have.
static void note_change(const struct open_file *file, const char *problem)
{
    if (!path_is_under(file->path, "/proc") && !path_is_under(file->path, "/sys"))
        read_errors_add(file->pool->read_errors, file->path, problem);
}

static size_t read_directly(struct open_file *file, uint64_t offset, void *buffer, size_t size)
{
    uint64_t size_now = file->source.size;
    if (file->handle == NO_FILE && (!acquire(file, &size_now) || size_now != file->source.size))
        note_change(file, "changed while it was being read");
    if (offset < file->source.size && size > file->source.size - offset)
        size = file->source.size - offset;
    size_t done = 0;
    for (size_t count = file->handle != NO_FILE; count && done < size; done += count) {
        count =
            file->pool->calls.read(file->handle, offset + done, (char *)buffer + done, size - done);
        if (count == REST_NOT_KEPT)
            return done;
    }
    if (done < size && offset + done < file->source.size)
        note_change(file, "shrank, or its device failed, while it was being read");
    return done;
}

static size_t read_in_block(struct open_file *file, uint64_t offset, void *buffer, size_t size)
{
    uint64_t number = offset / BLOCK_BYTES;
    size_t start = offset % BLOCK_BYTES;
    struct block *block = &file->pool->blocks[(file->first_block + number) % BLOCK_COUNT];
    if (block->file != file || block->number != number) {
        block->file = file;
        block->number = number;
        block->size = read_directly(file, offset - start, block->bytes, BLOCK_BYTES);
    }
    size_t available = block->size > start ? block->size - start : 0;
    size = size < available ? size : available;
    memcpy(buffer, block->bytes + start, size);
    return size;
}

static size_t read_file(struct source *source, uint64_t offset, void *buffer, size_t size)
{
    struct open_file *file = (struct open_file *)source;
    size_t rest_of_block = BLOCK_BYTES - offset % BLOCK_BYTES;
    if (size > rest_of_block && size > BLOCK_BYTES / 2)
        return read_directly(file, offset, buffer, size);
    size_t done = read_in_block(file, offset, buffer, size);
    if (done == rest_of_block && done < size)
        done += read_in_block(file, offset + done, (char *)buffer + done, size - done);
    return done;
}

struct file_pool *file_pool_new(struct read_errors *read_errors, struct file_calls calls,
                                void *owner)
{
    struct file_pool *pool = ARENA_NEW(read_errors->arena, struct file_pool);
    pool->read_errors = read_errors;
    pool->calls = calls;
    pool->owner = owner;
    return pool;
}

struct source *file_pool_open(struct file_pool *pool, const char *path)
{
    struct open_file *file = ARENA_NEW(pool->read_errors->arena, struct open_file);
    *file = (struct open_file){.source.read = read_file, .pool = pool, .path = path};
    file->first_block = 131 * pool->files_opened++; // keeps the starts of files apart
    return acquire(file, &file->source.size) ? &file->source : NULL;
}

void file_pool_close(struct file_pool *pool)
{
    for (size_t i = 0; i < MAX_OPEN_FILES; i++)
        release(pool->open_files[i]);
}
