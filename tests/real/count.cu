#include <cstdio>

__global__ void scale(float *values) { values[threadIdx.x] *= 2; }

int main(int argc, char **)
{
    int count = 0;
    printf("%d\n", cudaGetDeviceCount(&count));
    if (argc > 1)
        scale<<<1, 1>>>(nullptr);
}
