#include "os/sha256.h"

#include <string.h>

bool sha256_of(struct block_reader reader, uint8_t digest[SHA256_BYTES])
{
    (void)reader;
    memset(digest, 0, SHA256_BYTES);
    return false;
}
