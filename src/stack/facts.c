#include "stack/facts.h"

bool library_is_loaded(const struct library *library)
{
    return library && (library->status == LOAD_FOUND || library->status == LOAD_ASSUMED);
}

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

bool owner_is_wheel(const struct owner *owner)
{
    return text_equal(owner->manager, "pip") || text_equal(owner->manager, "uv");
}
