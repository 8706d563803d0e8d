// Says how it was compiled. The nvcc wrapper hands this file to gcc, with the CPU flags.
#include <cstdio>

void describe_kernel();

int main() {
  std::printf("gcc=%d", __GNUC__);
#ifdef __SSE4_2__
  std::printf(" sse4.2");
#endif
  describe_kernel();
}
