#include "archive/digest.h"

#include "base/regex.h"

#include <archive.h>

// Nettle's licence suits no static build, and distributions have no library of 7-Zip's code.
#ifdef CUDAWHY_WITH_7ZIP
#include <7zip/Sha256.h>
struct sha256_ctx {
    CSha256 state;
};
#define sha256_init(context) (Sha256Prepare(), Sha256_Init(&(context)->state))
#define sha256_update(context, size, bytes) Sha256_Update(&(context)->state, bytes, size)
#define sha256_digest(context, size, digest) Sha256_Final(&(context)->state, digest)
#else
#include <nettle/sha2.h>
#endif

enum { BLOCK_BYTES = 256 << 10, DIGEST_BYTES = 32 };

struct blocks {
    struct source *source;
    uint64_t position;
    uint8_t *bytes;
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

static const char *digits_of(struct arena *arena, struct sha256_ctx *hash)
{
    uint8_t digest[DIGEST_BYTES];
    sha256_digest(hash, sizeof(digest), digest);
    text_list pairs = {0};
    for (size_t i = 0; i < sizeof(digest); i++)
        VEC_PUSH(arena, pairs, text_format(arena, "%02x", digest[i]));
    return text_join(arena, pairs, "");
}

const char *digest_of(struct arena *arena, struct source *source, struct progress *progress,
                      const char *title)
{
    struct arena scratch = {0};
    struct blocks blocks = {source, .bytes = arena_alloc(&scratch, BLOCK_BYTES)};
    struct sha256_ctx hash;
    sha256_init(&hash);
    const void *block = NULL;
    for (la_ssize_t count; (count = read_block(NULL, &blocks, &block)) > 0;) {
        sha256_update(&hash, (size_t)count, block);
        if (progress && blocks.position % (64 * (uint64_t)BLOCK_BYTES) == 0)
            progress->tell(progress,
                           text_format(&scratch, "the digest of %s: %d%%", title,
                                       (int)(100 * blocks.position / (source->size + 1))));
    }
    arena_deinit(&scratch);
    return digits_of(arena, &hash);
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
    status = status == ARCHIVE_OK ? archive_read_next_header(archive, &entry) : status;
    struct sha256_ctx hash;
    sha256_init(&hash);
    const void *block = NULL;
    size_t size = 0;
    for (la_int64_t offset = 0;
         status == ARCHIVE_OK && offset >> 30 <= ARCHIVE_MAX_GIGABYTES &&
         (status = archive_read_data_block(archive, &block, &size, &offset)) == ARCHIVE_OK;)
        sha256_update(&hash, size, block);
    archive_read_free(archive);
    arena_deinit(&scratch);
    return status == ARCHIVE_EOF ? digits_of(arena, &hash) : NULL;
}
