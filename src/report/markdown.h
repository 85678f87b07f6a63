// A report to paste into a bug tracker. Other commands' text is only indented, as a block of code.
#pragma once

#include "diagnose/diagnosis.h"
#include "report/terminal.h"

void markdown_print_diagnosis(struct terminal *terminal, const struct diagnosis *diagnosis);
