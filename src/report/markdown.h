// A report to paste into a bug tracker. Other commands' text is only indented, as a block of code.
#pragma once

#include "diagnose/diagnosis.h"
#include "report/terminal.h"

void markdown_print_diagnosis(struct terminal *terminal, const struct diagnosis *diagnosis);
// These begin and end each report in Markdown.
void markdown_print_heading(struct terminal *terminal, enum verdict verdict, const char *sentence);
void markdown_print_version(const struct terminal *terminal);
