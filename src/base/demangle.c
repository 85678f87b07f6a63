#include "base/demangle.h"

#include <stdlib.h>
#include <string.h>

// The demangler's time and stack can grow much faster than its input.
enum { MAX_SYMBOL_BYTES = 400 };

// From the Itanium C++ ABI; <cxxabi.h> is for C++ alone.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
char *__cxa_demangle(const char *name, char *buffer, size_t *length, int *status);

const char *demangle(struct arena *arena, const char *symbol)
{
    bool is_mangled = text_starts_with(symbol, "_Z") && strlen(symbol) <= MAX_SYMBOL_BYTES;
    char *plain = is_mangled ? __cxa_demangle(symbol, NULL, NULL, NULL) : NULL;
    if (plain)
        symbol = text_copy(arena, plain, strlen(plain));
    free(plain);
    return symbol;
}
