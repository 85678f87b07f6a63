// Where the command line meets the system: its words, and the standard streams.
#pragma once

#include "report/terminal.h"

// Comes first. Returns the words of the command line in UTF-8, and may change their count.
char **platform_start(struct arena *arena, int *count, char **words);

// From here on the user's locale says which characters can be shown; a document can show any.
void platform_use_locale(bool for_document);
bool platform_is_terminal(FILE *stream);
// What the stream can show, and the folder that the user's shell knows as `~`.
struct terminal platform_terminal(FILE *out);
// stdin, as bytes. At a terminal it first asks for the log.
FILE *platform_log_input(void);
// A descriptor that appends to the file, or for NULL to stderr; negative, with errno set, if not.
int platform_open_report(const char *name);

// Whether both names lead to one regular file.
bool platform_same_file(const char *name, const char *other);
// The path at which a new file would replace `name`; NULL for a pipe, a device, or a file that is
// open as one of this process's streams.
const char *platform_replaceable(struct arena *arena, const char *name);
// A file for the new content of `path`, which vanishes however the program ends. These two return
// NULL or false, with errno set, on failure.
FILE *platform_open_draft(const char *temporary, const char *path);
// Copies the draft to `temporary`, and moves that over `path`, whose owner and mode it keeps.
bool platform_settle(FILE *draft, const char *temporary, const char *path);
