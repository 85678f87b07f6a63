// Adds what the tables make of a log's facts: a library's toolkit, a PTX version's CUDA, and so on.
#pragma once

#include "log/log_facts.h"

// A `driver` that is known replaces the one that the log shows.
void derive_facts(struct arena *arena, struct log_facts *log, struct version driver);
// Of a path from any system.
const char *logged_file_name(const char *path);
