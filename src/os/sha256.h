// SHA-256. Only the builds for Linux have a library for it.
#pragma once

#include "formats/bytes.h"

enum { SHA256_BYTES = 32 };

// Gives the next block of the input, or an empty one at its end.
struct block_reader {
    struct cursor (*next)(void *context);
    void *context;
};

// Returns false where there is no SHA-256.
bool sha256_of(struct block_reader reader, uint8_t digest[SHA256_BYTES]);
