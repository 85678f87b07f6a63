#include <cstdio>

__global__ void answer(int *value) { *value = 42; }

int main()
{
    int *value = nullptr;
    int result = 0;
    cudaError_t error = cudaMalloc(&value, sizeof(*value));
    if (!error) {
        answer<<<1, 1>>>(value);
        error = cudaGetLastError();
    }
    if (!error)
        error = cudaMemcpy(&result, value, sizeof(result), cudaMemcpyDeviceToHost);
    puts(cudaGetErrorName(error));
    return result != 42;
}
