#include <amdrt.h>
#include <stdio.h>
#include <stdlib.h>

static const char SOURCE[] =
    "__global__ void scale(unsigned n, const float* x, float* y) {"
    "    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;"
    "    if (i < n) y[i] = 2 * x[i];"
    "}";

static void check(amdrt_status status) {
  if (status != AMDRT_OK) {
    fprintf(stderr, "%s\n", amdrt_last_error());
    exit(1);
  }
}

int main(void) {
  amdrt_device device;
  amdrt_stream stream;
  amdrt_module module;
  amdrt_kernel scale;
  amdrt_buffer x, y;
  float data[3] = {1, 2, 3};
  uint32_t n = 3;

  check(amdrt_device_open(NULL, &device));
  check(amdrt_stream_create(device, NULL, &stream));
  check(amdrt_module_compile(device, "scale.hip", SOURCE, NULL, &module));
  check(amdrt_kernel_open(module, "scale", &scale));
  check(amdrt_buffer_create_from(stream, data, sizeof data, &x));
  check(amdrt_buffer_create(stream, sizeof data, &y));

  amdrt_arg args[] = {amdrt_arg_value(&n, AMDRT_U32), amdrt_arg_in(x, AMDRT_F32),
                      amdrt_arg_out(y, AMDRT_F32)};
  check(amdrt_launch(stream, scale, amdrt_launch_config_linear(n, 256), args, 3));
  check(amdrt_download(stream, data, y, 0, sizeof data));
  printf("%g %g %g\n", data[0], data[1], data[2]);

  amdrt_buffer_destroy(x);
  amdrt_buffer_destroy(y);
  amdrt_kernel_destroy(scale);
  amdrt_module_destroy(module);
  amdrt_stream_destroy(stream);
  amdrt_device_destroy(device);
  return 0;
}
