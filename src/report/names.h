// The words for enumerations that the JSON contract fixes (docs/json.md).
#pragma once

#include "diagnose/diagnosis.h"

extern const char *const VERDICT_NAMES[];
extern const char *const SEVERITY_NAMES[];
extern const char *const STATUS_NAMES[];
extern const char *const TIME_NAMES[];
extern const char *const SHELL_NAMES[];
extern const char *const SYSTEM_NAMES[];
// These two have NULL for "nowhere" and "unknown".
extern const char *const FOUND_BY_NAMES[];
extern const char *const VERSION_SOURCE_NAMES[];
