#include "model/library.h"

bool library_is_loaded(const struct library *library)
{
    return library && (library->status == LOAD_FOUND ||
                       (library->status == LOAD_ASSUMED && !library->is_pending));
}

bool library_yields_to_variable(const struct library *library)
{
    enum found_by route = library->found_by;
    if (library->system == SYSTEM_WINDOWS)
        return !library->skips_path && (route == FOUND_NOWHERE || route == FOUND_BY_ENV);
    return library->system == SYSTEM_MACOS || route == FOUND_NOWHERE || route >= FOUND_BY_ENV;
}
