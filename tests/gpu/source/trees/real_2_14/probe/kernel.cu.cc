#include <cstdio>
#include <initializer_list>

#include "third_party/gpus/cuda/include/cuda_runtime.h"
#include "third_party/gpus/cudnn/cudnn.h"

__global__ void twice(float* values) { values[threadIdx.x] *= 2; }

// Only nvcc defines __CUDA_ARCH_LIST__.
void describe_kernel() {
  std::printf(" cuda=%d cudnn=%d.%d", CUDART_VERSION, CUDNN_MAJOR, CUDNN_MINOR);
  for (int architecture : {__CUDA_ARCH_LIST__}) std::printf(" sm_%d", architecture / 10);
}
