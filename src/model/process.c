#include "model/process.h"

const struct library *process_library(const struct process *process, const char *component)
{
    const struct library *miss = NULL;
    VEC_EACH (library, process->libraries) {
        if (!identity_is(&library->identity, component) || library->identity.cudnn_part)
            continue;
        if (library_is_loaded(library))
            return library;
        miss = miss ? miss : library;
    }
    return miss;
}

const struct build *process_build(const struct process *process, const char *module)
{
    VEC_EACH (build, process->builds) {
        if (text_equal(build->module, module))
            return build;
    }
    return NULL;
}
