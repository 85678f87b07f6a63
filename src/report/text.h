// The reports for people. Their wording and layout may change from one release to the next.
#pragma once

#include "report/terminal.h"
#include "rules/diagnosis.h"
#include "stack/inspection.h"

void text_print_diagnosis(struct terminal *terminal, const struct diagnosis *diagnosis);
void text_print_inspection(struct terminal *terminal, const struct inspection *file);

// For text_print_diagnosis(): the layers of each process, from program to GPU.
void text_print_picture(struct terminal *terminal, const struct diagnosis *diagnosis);
