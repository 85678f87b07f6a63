// The project that a script or a folder belongs to.
#pragma once

// The tool that keeps the environment in step with the project's files.
enum manager { MANAGER_NONE, MANAGER_UV, MANAGER_POETRY, MANAGER_PIXI, MANAGER_CONDA };

// A dependency in pyproject.toml, as PEP 621 or Poetry writes it, that a fix might remove.
#define PROJECT_GPU_DEPENDENCY \
    "(?i)(?:^|[\"'])((?:cupy|onnxruntime|faiss|jax|nvidia|[\\w-]+[-_]cu1\\d)[-\\w]*)"

struct project {
    const char *folder;
    // Its environment.
    const char *prefix;
    enum manager manager;
};
