// The values that the JSON reports share.
#pragma once

#include "model/examination.h"

#include <jansson.h>
#include <stdio.h>

enum { SCHEMA = 1 };

// Each gives null for what is unknown.
json_t *json_of_text(const char *bytes);
json_t *json_of_version(struct version number);
json_t *json_of_texts(text_list list);
json_t *json_of_gpus(gpu_list gpus);
json_t *json_of_component(const struct identity *identity);
json_t *json_of_library(const struct process *process, const struct library *library);
json_t *json_of_copy(const struct copy *copy);

void json_add_doubts(json_t *report, doubt_list doubts);
json_t *json_add_array(json_t *report, const char *key);
// Also frees the report.
void json_print(FILE *out, json_t *report);
