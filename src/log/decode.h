// The values in a log, in the form that the rules take: 7102 is cuDNN 7.1.2.
#pragma once

#include "base/text.h"

// `form` is a cell of data/log_fields.tsv. Returns NULL if the text is no such value.
const char *decode_field(struct arena *arena, const char *form, const char *text);
