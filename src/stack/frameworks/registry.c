#include "stack/frameworks/framework.h"

const struct framework *const FRAMEWORKS[] = {&TORCH,       &TENSORFLOW,  &MXNET, &JAX,
                                              &ONNXRUNTIME, &CTRANSLATE2, NULL};

const struct framework *framework_named(const char *module)
{
    const struct framework *const *framework = FRAMEWORKS;
    while (*framework && !text_equal((*framework)->module, module))
        framework++;
    return *framework;
}
