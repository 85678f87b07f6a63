// What the program that --probe starts has in common with the one that starts it.
#pragma once

// Not stdout, so that nothing that the driver or a preloaded library prints passes for an answer.
enum { ANSWER_DESCRIPTOR = 3 };
