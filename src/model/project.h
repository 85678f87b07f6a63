// The project that a script or a folder belongs to.
#pragma once

// The tool that keeps the environment in step with the project's files.
enum manager { MANAGER_NONE, MANAGER_UV, MANAGER_POETRY, MANAGER_PIXI, MANAGER_CONDA };

// In pyproject.toml, the start of a table, or a dependency that a fix might change.
#define PROJECT_GPU_DEPENDENCY                                                                \
    "(?i)(?|^(\\[(?:(?:project|tool\\.poetry)(?:\\.[-\\w]+)?|tool\\.uv|dependency-groups)?)|" \
    "(?:^|[\"'])"                                                                             \
    "((?:cupy|onnxruntime|faiss|jax|nvidia|torch|tensorflow|xgboost|[\\w-]+[-_]cu1\\d)[-\\w]*))"

struct project {
    const char *folder;
    // Its environment.
    const char *prefix;
    enum manager manager;
};
