#include "stack/frameworks/framework.h"

const struct framework *const FRAMEWORKS[] = {&TORCH, &TENSORFLOW, &MXNET, NULL};
