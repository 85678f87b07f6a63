// The reports for people. Their wording and layout may change from one release to the next.
#pragma once

#include "diagnose/diagnosis.h"
#include "examine/inspection.h"
#include "log/pages.h"
#include "report/terminal.h"
#include "survey/inventory.h"
#include "survey/needs.h"
#include "survey/why.h"

void text_print_diagnosis(struct terminal *terminal, const struct diagnosis *diagnosis);
void text_print_inspection(struct terminal *terminal, const struct inspection *file);
void text_print_traces(struct terminal *terminal, traced_list traces, const char *name);
void text_print_needs(struct terminal *terminal, const struct diagnosis *diagnosis,
                      const struct needs *needs);
void text_print_inventory(struct terminal *terminal, const struct inventory *inventory,
                          enum shell shell);
void text_print_page(struct terminal *terminal, const struct page *page);

void text_print_unchecked(struct terminal *terminal, doubt_list unchecked);
// For text_print_diagnosis(): the layers of each process, from program to GPU.
void text_print_picture(struct terminal *terminal, const struct diagnosis *diagnosis);
