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
// These are the parts of text_print_diagnosis(), for the reports that arrange them otherwise.
void text_print_headline(struct terminal *terminal, enum verdict verdict, const char *sentence);
void text_print_body(struct terminal *terminal, const struct diagnosis *diagnosis);
// Prints the layers of each process, from the program down to the GPU.
void text_print_picture(struct terminal *terminal, const struct diagnosis *diagnosis);
// Prints what a real process has loaded otherwise than was predicted.
void text_print_differences(struct terminal *terminal, const struct process *process);
