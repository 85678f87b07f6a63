// Turns a finished load map into the process's facts: libraries, runtimes and device code.
#pragma once

#include "process/simulation.h"

void describe_process(struct simulation *simulation);
