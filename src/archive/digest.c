#include "archive/digest.h"

#include "base/regex.h"
#include "os/sha256.h"

#include <archive.h>

enum { BLOCK_BYTES = 256 << 10 };

struct blocks {
    struct source *source;
    uint64_t position;
    uint8_t *bytes;
    // This may be NULL.
    struct progress *progress;
    const char *title;
};

struct unpacking {
    struct archive *archive;
    int status;
    la_int64_t offset;
};

const char *digest_in_name(struct arena *arena, const char *path)
{
    return regex_first(arena, "[/:]([\\da-f]{64})(?:\\.json|\\.tar(?:\\.\\w+)?)?\\z", path);
}

static la_ssize_t read_block(struct archive *archive, void *context, const void **block)
{
    (void)archive;
    struct blocks *blocks = context;
    size_t count =
        blocks->source->read(blocks->source, blocks->position, blocks->bytes, BLOCK_BYTES);
    blocks->position += count;
    *block = blocks->bytes;
    return (la_ssize_t)count;
}

static const char *digits_of(struct arena *arena, struct block_reader reader)
{
    uint8_t digest[SHA256_BYTES];
    sha256_of(reader, digest);
    text_list pairs = {0};
    for (size_t i = 0; i < sizeof(digest); i++)
        VEC_PUSH(arena, pairs, text_format(arena, "%02x", digest[i]));
    return text_join(arena, pairs, "");
}

static struct cursor next_block(void *context)
{
    struct blocks *blocks = context;
    const void *block = NULL;
    size_t count = (size_t)read_block(NULL, blocks, &block);
    struct arena scratch = {0};
    if (count && blocks->progress && blocks->position % (64 * (uint64_t)BLOCK_BYTES) == 0)
        blocks->progress->tell(
            blocks->progress,
            text_format(&scratch, "the digest of %s: %d%%", blocks->title,
                        (int)(100 * blocks->position / (blocks->source->size + 1))));
    arena_deinit(&scratch);
    return cursor_over(block, count);
}

const char *digest_of(struct arena *arena, struct source *source, struct progress *progress,
                      const char *title)
{
    struct arena scratch = {0};
    struct blocks blocks = {source, .bytes = arena_alloc(&scratch, BLOCK_BYTES), progress, title};
    const char *digits = digits_of(arena, (struct block_reader){next_block, &blocks});
    arena_deinit(&scratch);
    return digits;
}

static struct cursor next_unpacked(void *context)
{
    struct unpacking *unpacking = context;
    const void *block = NULL;
    size_t size = 0;
    while (!size && unpacking->status == ARCHIVE_OK &&
           unpacking->offset >> 30 <= ARCHIVE_MAX_GIGABYTES)
        unpacking->status =
            archive_read_data_block(unpacking->archive, &block, &size, &unpacking->offset);
    return cursor_over(block, unpacking->status == ARCHIVE_OK ? size : 0);
}

const char *digest_of_unpacked(struct arena *arena, struct source *source)
{
    struct arena scratch = {0};
    struct blocks blocks = {source, .bytes = arena_alloc(&scratch, BLOCK_BYTES)};
    struct archive *archive = allocated_or_exit(archive_read_new());
    archive_read_support_format_raw(archive);
    archive_read_support_filter_gzip(archive);
    archive_read_support_filter_zstd(archive);
    struct archive_entry *entry = NULL;
    int status = archive_read_open(archive, &blocks, NULL, read_block, NULL);
    struct unpacking unpacking = {archive, .status = status == ARCHIVE_OK
                                                         ? archive_read_next_header(archive, &entry)
                                                         : status};
    const char *digits = digits_of(arena, (struct block_reader){next_unpacked, &unpacking});
    archive_read_free(archive);
    arena_deinit(&scratch);
    return unpacking.status == ARCHIVE_EOF ? digits : NULL;
}
