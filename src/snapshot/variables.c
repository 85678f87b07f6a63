#include "snapshot/variables.h"

#include "base/regex.h"

#include <ctype.h>
#include <string.h>

// Names in full, since a prefix such as NVIDIA_ would let in NVIDIA_API_KEY.
static const char VARIABLES[] =
    " APPDATA BNB_CUDA_VERSION CC CONDA_DLL_SEARCH_MODIFICATION_ENABLE CONDA_ENVS_PATH "
    "CONDA_PREFIX CPATH CUDACXX"
    " CUDAHOSTCXX CUDAWHY_PYTHON"
    " CUDA_CACHE_DISABLE CUDA_CACHE_MAXSIZE CUDA_DEVICE_ORDER CUDA_DISABLE_PTX_JIT"
    " CUDA_FORCE_PTX_JIT CUDA_HOME CUDA_PATH CUDA_VERSION CUDA_VISIBLE_DEVICES CUDNN_PATH"
    " CUDNN_ROOT CUDNN_VERSION CXX C_INCLUDE_PATH DYLD_FALLBACK_LIBRARY_PATH DYLD_FRAMEWORK_PATH"
    " DYLD_INSERT_LIBRARIES DYLD_LIBRARY_PATH FLAGS_CUDA_DIR FLAGS_CUDNN_DIR GLIBC_TUNABLES HOME"
    " JAX_SKIP_CUDA_CONSTRAINTS_CHECK JUPYTER_DATA_DIR JUPYTER_PATH LD_AUDIT LD_BIND_NOW "
    "LD_LIBRARY_PATH LD_PRELOAD LIBRARY_PATH"
    " LLAMA_CPP_LIB_PATH LOCALAPPDATA MAMBA_ROOT_PREFIX MXNET_CUDA_LIB_CHECKING "
    "MXNET_CUDNN_LIB_CHECKING MXNET_LIBRARY_PATH"
    " NUMBA_CUDA_DRIVER NVCC_CCBIN NVTOOLSEXT_PATH"
    " NVIDIA_DISABLE_REQUIRE NVIDIA_DRIVER_CAPABILITIES NVIDIA_VISIBLE_DEVICES"
    " NV_CUDNN_VERSION PATH POETRY_CACHE_DIR POETRY_VIRTUALENVS_PATH PROGRAMFILES PYENV_DIR "
    "PYENV_ROOT PYENV_VERSION PYTHONHOME"
    " PYTHONNOUSERSITE PYTHONPATH PYTHONSAFEPATH PYTHONUSERBASE"
    " PYTORCH_SKIP_CUDNN_COMPATIBILITY_CHECK SHELL SYSTEMROOT TORCH_USE_RTLD_GLOBAL"
    " TRITON_LIBCUDA_PATH TRITON_PTXAS_PATH USERPROFILE UV_PROJECT_ENVIRONMENT VIRTUAL_ENV"
    " XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME ";
static const char NVCC_FLAGS[] =
    "((?:-ccbin|--compiler-bindir)[ =]+\\S+|-allow-unsupported-compiler)";
// Of these it matters only that they are set.
static const char *const SIGNS[] = {"PROMPT", "PSModulePath"};

bool variable_is_public(const char *name)
{
    char word[48] = " ";
    size_t length = strlen(name);
    if (length + 3 > sizeof(word) || strchr(name, ' '))
        return false;
    for (size_t i = 0; i <= length; i++)
        word[i + 1] = (char)(name[i] ? toupper((unsigned char)name[i]) : ' ');
    return text_contains(VARIABLES, word) || text_starts_with(word, " NVIDIA_REQUIRE_") ||
           text_matches_glob(word, " CUDA_PATH_V[0-9]*_[0-9] ");
}

text_list public_variables(struct arena *arena, struct environment environment)
{
    text_list kept = {0};
    VEC_EACH (assignment, environment.assignments) {
        const char *name = assignment_name(arena, *assignment);
        if (variable_is_public(name))
            VEC_PUSH(arena, kept, *assignment);
        else if (text_matches_glob(name, "NVCC_*PEND_FLAGS"))
            VEC_PUSH(arena, kept,
                     text_format(arena, "%s=%s", name,
                                 text_join(arena, regex_all(arena, NVCC_FLAGS, *assignment), " ")));
    }
    for (size_t i = 0; i < COUNT_OF(SIGNS); i++) {
        if (environment_get(environment, SIGNS[i]))
            VEC_PUSH(arena, kept, text_format(arena, "%s=set", SIGNS[i]));
    }
    return kept;
}
