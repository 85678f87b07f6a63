// A process's files under /proc, for the other *_linux.c files.
#pragma once

#include "model/observation.h"

// NULL, with errno set, if it cannot be read. The bytes are followed by a NUL.
char *process_read_file(struct arena *arena, int pid, const char *name, size_t *size);
const char *process_read_link(struct arena *arena, int pid, const char *name);

// The program, its arguments, variables and folder. False, with errno set, if they cannot be read.
bool process_read_start(struct arena *arena, int pid, struct observation *observation);
// Adds the binaries that are mapped now, as kept.
void process_read_maps(struct arena *arena, int pid, struct observation *observation);
// The same, from the text of its `maps`, which may be NULL.
void process_parse_maps(struct arena *arena, int pid, const char *maps,
                        struct observation *observation);
// NULL if there is no such file. Equal stamps mean the same file, unchanged.
const char *process_stamp_file(struct arena *arena, const char *path);
// Whether the program would get rights that it is denied under this process's watch.
bool process_gains_rights(const char *program);
// `path` is as the kernel shows it, perhaps with " (deleted)".
struct mapped_file *process_add_file(struct arena *arena, struct observation *observation,
                                     const char *path);
