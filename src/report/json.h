// The reports as one JSON object each (docs/json.md).
#pragma once

#include "rules/diagnosis.h"
#include "stack/inspection.h"

#include <stdio.h>

void json_print_diagnosis(FILE *out, const struct diagnosis *diagnosis);
void json_print_inspections(FILE *out, const struct inspection *files, size_t count);
void json_print_error(FILE *out, const char *message);
