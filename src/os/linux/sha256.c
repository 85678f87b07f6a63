#include "os/sha256.h"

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

bool sha256_of(struct block_reader reader, uint8_t digest[SHA256_BYTES])
{
    struct sha256_ctx hash;
    sha256_init(&hash);
    for (struct cursor block; (block = reader.next(reader.context)).size;)
        sha256_update(&hash, block.size, block.data);
    sha256_digest(&hash, SHA256_BYTES, digest);
    return true;
}
