// Checks the C interface on the default device, against references that it computes itself.
#include "check.h"

amdrt_device device;
amdrt_device_info info;
amdrt_stream stream;

// Released programs depend on these sizes. A new field takes its room from `reserved`.
static void check_sizes(void) {
  EXPECT(sizeof(amdrt_device_info) == 640 && sizeof(amdrt_pool_stats) == 112);
  EXPECT(sizeof(amdrt_stream_options) == 48 && sizeof(amdrt_compile_options) == 104);
  EXPECT(sizeof(amdrt_kernel_info) == 80 && sizeof(amdrt_launch_config) == 32);
  EXPECT(sizeof(amdrt_arg) == 40 && sizeof(amdrt_tensor) == 152 && sizeof(amdrt_position) == 16);
  EXPECT(sizeof(amdrt_gemm_options) == 96 && sizeof(amdrt_fft_options) == 104);
  EXPECT(sizeof(amdrt_norm_options) == 56 && sizeof(amdrt_linear_options) == 88);
  EXPECT(sizeof(amdrt_attention_options) == 88 && sizeof(amdrt_conv2d_options) == 144);
  EXPECT(sizeof(amdrt_pool2d_options) == 88);
}

// Registered first, so it runs after the library's own exit handlers.
static void at_exit(void) {
  OK(amdrt_stream_destroy(stream));
  FAILS(INVALID_HANDLE, amdrt_stream_synchronize(stream));
  SAYS("was destroyed");
  OK(amdrt_device_destroy(device));
  EXPECT(amdrt_handle_count() == 0);
  printf("C: passed on %s (%s)\n", info.id, info.target);
}

int main(void) {
  EXPECT(strcmp(amdrt_last_error(), "") == 0);
  EXPECT(amdrt_version() == AMDRT_VERSION);
  EXPECT(strcmp(amdrt_version_string(), AMDRT_VERSION_STRING) == 0);
  check_sizes();
  atexit(at_exit);
  OK(amdrt_device_open(NULL, &device));
  OK(amdrt_device_get_info(device, &info));
  const char *asked = getenv("AMDRT_DEVICE");
  EXPECT(asked && strncmp(info.id, asked, strlen(asked)) == 0);
  OK(amdrt_stream_create(device, NULL, &stream));

  check_runtime();
  check_kernels();
  check_misuse();
  check_threads();
  check_interop();
  check_gemm();
  check_fft();
  const amdrt_dtype floats[] = {AMDRT_F32, AMDRT_F16, AMDRT_BF16};
  EACH(i, COUNT(floats)) {
    check_rows(floats[i]);
    check_transformer(floats[i]);
    check_vision(floats[i]);
  }
  free_arrays();
  return 0;
}
