// What cudawhy uses of glibc, for musl, Windows and macOS. It is included before every source.
// Names that the system may have, with another meaning or only in later releases, are replaced.
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>
#include <wchar.h>

#define mempcpy portable_mempcpy
#define memrchr portable_memrchr
#define strchrnul portable_strchrnul
#define qsort portable_qsort

void *mempcpy(void *to, const void *from, size_t size);
void *memrchr(const void *bytes, int byte, size_t size);
char *strchrnul(const char *text, int byte);
// Keeps equal items in their order, as glibc's does, so that a report is the same everywhere.
void qsort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));
int strverscmp(const char *text, const char *other); // musl's

#ifdef __linux__
// From musl/strings.c. zig's share an object with much else, so they cannot simply be replaced.
size_t strlen(const char *text) __asm__("quick_strlen");
int strcmp(const char *left, const char *right) __asm__("quick_strcmp");
int strncmp(const char *left, const char *right, size_t size) __asm__("quick_strncmp");
#endif

#ifdef _WIN32

#define stpcpy portable_stpcpy
#define fopen portable_fopen
#define access portable_access
#define mbrtowc portable_mbrtowc

char *stpcpy(char *to, const char *from);
void *memmem(const void *bytes, size_t size, const void *part, size_t part_size); // musl's
char *strcasestr(const char *text, const char *part);                             // musl's

// Names are in UTF-8.
FILE *fopen(const char *name, const char *mode);
int access(const char *name, int mode);
// Only for reading.
FILE *fmemopen(void *bytes, size_t size, const char *mode);

// For UTF-8, whatever the locale. A character that 16 bits cannot hold is given as a stand-in, of
// which wcwidth() knows the width.
size_t mbrtowc(wchar_t *character, const char *text, size_t size, mbstate_t *state);
int wcwidth(wchar_t character);

#endif
