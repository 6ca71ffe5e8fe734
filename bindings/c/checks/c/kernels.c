// Modules, launches and graphs.
#include "check.h"

typedef struct {
  float x, y, z;
} Point;

static amdrt_module module;
static amdrt_kernel axpy;

static void launches(void) {
  uint32_t n = 2, count;
  float a = 10;
  amdrt_launch_config config = amdrt_launch_config_linear(n, 64);
  amdrt_buffer data = BUFFER_OF(((float[]){1, 2, 3, 4, 5})), counter;
  // Two ranges of one buffer.
  amdrt_arg args[] = {amdrt_arg_value(&n, AMDRT_U32), amdrt_arg_value(&a, AMDRT_F32),
                      amdrt_arg_in(data, AMDRT_F32), amdrt_arg_out(data, AMDRT_F32)};
  args[3].offset = 12;
  FAILS(OVERLAP, amdrt_launch(stream, axpy, config, args, 4));
  args[2].bytes = 8;
  OK(amdrt_launch(stream, axpy, config, args, 4));

  FAILS(SIGNATURE_MISMATCH, amdrt_launch(stream, axpy, config, args, 3));
  FAILS(INVALID_ARGUMENT, amdrt_launch(stream, axpy, config, NULL, 4));
  FAILS(INVALID_ARGUMENT, amdrt_launch(stream, axpy, config, args, SIZE_MAX));
  FAILS(INVALID_ARGUMENT,
        amdrt_launch(stream, axpy, (amdrt_launch_config){{1, 1, 1}, {2}, 0}, args, 4));
  FAILS(INVALID_ARGUMENT,
        amdrt_launch(stream, axpy, (amdrt_launch_config){{1}, {2, 1, 1}, 0}, args, 4));
  SAYS("{1, 0, 0}");
  OK(amdrt_launch(stream, axpy, (amdrt_launch_config){{1, 0, 1}, {2, 1, 1}, 0}, args, 4));
  FAILS(INVALID_ARGUMENT,
        amdrt_launch(stream, axpy, amdrt_launch_config_linear(SIZE_MAX, 1), args, 4));
  const struct {
    amdrt_status status;
    size_t index;
    amdrt_arg arg;
  } wrong[] = {
      {AMDRT_ERROR_SIGNATURE_MISMATCH, 1, amdrt_arg_value(&n, AMDRT_U32)},
      {AMDRT_ERROR_SIGNATURE_MISMATCH, 3, amdrt_arg_in(data, AMDRT_F32)},
      {AMDRT_ERROR_SIGNATURE_MISMATCH, 3, {AMDRT_ARG_OUT, AMDRT_I32, NULL, data, 12, 8}},
      {AMDRT_ERROR_INVALID_ARGUMENT, 1, amdrt_arg_value(NULL, AMDRT_F32)},
      {AMDRT_ERROR_INVALID_ARGUMENT, 1, amdrt_arg_value(&a, UINT32_MAX)},
      {AMDRT_ERROR_INVALID_ARGUMENT, 1, {0}},
      {AMDRT_ERROR_INVALID_ARGUMENT, 3, {AMDRT_ARG_OUT, AMDRT_F32, NULL, data, 10, 8}},
      {AMDRT_ERROR_INVALID_ARGUMENT, 3, {AMDRT_ARG_OUT, 0, NULL, data, 12, 8}},
      {AMDRT_ERROR_INVALID_HANDLE, 3, amdrt_arg_out(NULL, AMDRT_F32)},
  };
  EACH(i, COUNT(wrong)) {
    amdrt_arg changed[] = {args[0], args[1], args[2], args[3]};
    changed[wrong[i].index] = wrong[i].arg;
    EXPECT(amdrt_launch(stream, axpy, config, changed, 4) == wrong[i].status);
  }
  SAYS("args[3]");
  EXPECT(HOLDS(data, ((float[]){1, 2, 3, 14, 25})));

  OK(amdrt_buffer_open_global(module, "launches", &counter));
  OK(amdrt_download(stream, &count, counter, 0, sizeof count));
  EXPECT(count == 1);
  OK(amdrt_buffer_destroy(counter));
  OK(amdrt_buffer_destroy(data));
}

static void structs(void) {
  amdrt_kernel shift;
  Point by = {10, 20, 30};
  amdrt_buffer points = BUFFER_OF(((Point[]){{1, 2, 3}, {4, 5, 6}}));
  amdrt_arg args[] = {amdrt_arg_out(points, AMDRT_STRUCT + sizeof(Point)),
                      amdrt_arg_value(&by, AMDRT_STRUCT + sizeof(Point)), amdrt_arg_null()};
  OK(amdrt_kernel_open(module, "shift", &shift));
  OK(amdrt_launch(stream, shift, amdrt_launch_config_linear(2, 2), args, 3));
  args[1].dtype += 4;
  args[1].value = (float[4]){0};
  FAILS(SIGNATURE_MISMATCH, amdrt_launch(stream, shift, amdrt_launch_config_linear(2, 2), args, 3));
  OK(amdrt_kernel_destroy(shift));
  EXPECT(HOLDS(points, ((Point[]){{11, 22, 33}, {14, 25, 36}})));
  OK(amdrt_buffer_destroy(points));
}

// An empty range keeps its address.
static void end_pointers(void) {
  amdrt_kernel count;
  amdrt_launch_config one = amdrt_launch_config_linear(1, 1);
  amdrt_buffer data = BUFFER_OF((int32_t[6]){0});
  amdrt_arg args[] = {{AMDRT_ARG_IN, AMDRT_I32, NULL, data, 0, 16},
                      {AMDRT_ARG_IN, AMDRT_I32, NULL, data, 16, 0},
                      {AMDRT_ARG_OUT, AMDRT_I32, NULL, data, 16, 8}};
  OK(amdrt_kernel_open(module, "count", &count));
  OK(amdrt_launch(stream, count, one, args, 3));
  args[1].offset = 20;
  FAILS(OVERLAP, amdrt_launch(stream, count, one, args, 3));
  EXPECT(HOLDS(data, ((int32_t[]){0, 0, 0, 0, 4, 0})));
  OK(amdrt_kernel_destroy(count));
  OK(amdrt_buffer_destroy(data));
}

static void barriers(void) {
  amdrt_kernel sum;
  amdrt_kernel_info limits;
  int32_t values[3 * 128], expected[3] = {0};
  EACH(i, COUNT(values)) expected[i / 128] += values[i] = (int32_t)(i * i % 101);
  amdrt_buffer x = BUFFER_OF(values), totals = BUFFER_OF((int32_t[3]){0});
  amdrt_arg args[] = {amdrt_arg_in(x, AMDRT_I32), amdrt_arg_out(totals, AMDRT_I32)};
  OK(amdrt_kernel_open(module, "sum", &sum));
  OK(amdrt_kernel_get_info(sum, &limits));
  EXPECT(limits.max_block_threads >= 128 && limits.max_block_threads <= info.max_block_threads);
  OK(amdrt_launch(stream, sum, (amdrt_launch_config){{3, 1, 1}, {128, 1, 1}, 512}, args, 2));
  OK(amdrt_buffer_destroy(x));
  OK(amdrt_kernel_destroy(sum));
  EXPECT(HOLDS(totals, expected));
  OK(amdrt_buffer_destroy(totals));
}

static void graphs(void) {
  uint32_t n = 2;
  float a = 10, host[2];
  amdrt_launch_config config = amdrt_launch_config_linear(n, 64);
  amdrt_buffer x = BUFFER_OF(((float[]){1, 2})), y = BUFFER_OF((float[2]){0}),
               z = buffer_of("..", 2);
  amdrt_arg args[] = {amdrt_arg_value(&n, AMDRT_U32), amdrt_arg_value(&a, AMDRT_F32),
                      amdrt_arg_in(x, AMDRT_F32), amdrt_arg_out(y, AMDRT_F32)};
  amdrt_graph graph;
  amdrt_stream branch;
  FAILS(CAPTURE, amdrt_capture_end(stream, &graph));
  OK(amdrt_capture_begin(stream));
  OK(amdrt_launch(stream, axpy, config, args, 4));
  OK(amdrt_capture_cancel(stream));

  OK(amdrt_capture_begin(stream));
  OK(amdrt_stream_fork(stream, &branch));
  FAILS(CAPTURE, amdrt_capture_begin(stream));
  FAILS(CAPTURE, amdrt_capture_begin(branch));
  FAILS(CAPTURE, amdrt_download(stream, host, y, 0, sizeof host));
  FAILS(CAPTURE, amdrt_stream_synchronize(stream));
  FAILS(INVALID_ARGUMENT, amdrt_capture_end(stream, NULL));
  OK(amdrt_launch(stream, axpy, config, args, 4));
  OK(amdrt_fill(branch, z, 0, 2, "z", 1));
  OK(amdrt_capture_end(stream, &graph));
  FAILS(CAPTURE, amdrt_fill(branch, z, 0, 2, "z", 1));
  OK(amdrt_stream_destroy(branch));
  EXPECT(HOLDS(y, (float[2]){0}) && holds(z, "..", 2));

  OK(amdrt_graph_replay(stream, graph));
  OK(amdrt_graph_replay(stream, graph));
  a = 100;
  FAILS(NOT_FOUND, amdrt_graph_update(graph, axpy, 1, config, args, 4));
  OK(amdrt_graph_update(graph, axpy, 0, config, args, 4));
  OK(amdrt_buffer_destroy(x));
  OK(amdrt_kernel_destroy(axpy));
  OK(amdrt_module_destroy(module));
  OK(amdrt_graph_replay(stream, graph));
  OK(amdrt_graph_destroy(graph));
  EXPECT(HOLDS(y, ((float[]){120, 240})) && holds(z, "zz", 2));
  OK(amdrt_buffer_destroy(y));
  OK(amdrt_buffer_destroy(z));
}

static void loading(void) {
  char code[1024];
  FILE *file = fopen("store.ptx", "rb");
  EXPECT(file != NULL);
  size_t bytes = fread(code, 1, sizeof code, file);
  fclose(file);
  amdrt_module loaded[2];
  OK(amdrt_module_load(device, code, bytes, &loaded[0]));
  OK(amdrt_module_load_file(device, "store.ptx", &loaded[1]));
  for (uint32_t value = 1; value <= 2; ++value) {
    amdrt_kernel kernel;
    amdrt_buffer to = BUFFER_OF((uint32_t[1]){0});
    amdrt_arg args[] = {amdrt_arg_out(to, AMDRT_U32), amdrt_arg_value(&value, AMDRT_U32)};
    OK(amdrt_kernel_open(loaded[value - 1], "store", &kernel));
    OK(amdrt_module_destroy(loaded[value - 1]));
    OK(amdrt_launch(stream, kernel, amdrt_launch_config_linear(1, 1), args, 2));
    EXPECT(holds(to, &value, sizeof value));
    OK(amdrt_kernel_destroy(kernel));
    OK(amdrt_buffer_destroy(to));
  }
}

static void refusals(void) {
  amdrt_module none;
  amdrt_kernel kernel;
  amdrt_compile_options options = {.defines = (const char *[]){"\xff=1", NULL}};
  FAILS(COMPILE, amdrt_module_compile(device, "bad.hip", "int x = no_such_name;", NULL, &none));
  SAYS("no_such_name");
  EXPECT(none == NULL);
  FAILS(INVALID_ARGUMENT, amdrt_module_compile(device, "a.hip", "// caf\xe9", NULL, &none));
  FAILS(INVALID_ARGUMENT, amdrt_module_compile(device, "a.hip", "", &options, &none));
  FAILS(INVALID_ARGUMENT, amdrt_module_compile(device, NULL, "", NULL, &none));
  FAILS(NOT_FOUND, amdrt_module_compile_file(device, "caf\xe9.hip", NULL, &none));
  FAILS(INVALID_BINARY, amdrt_module_load(device, "\177ELF", 4, &none));
  FAILS(INVALID_BINARY, amdrt_module_load(device, "", SIZE_MAX / 4, &none));
  FAILS(INVALID_BINARY, amdrt_module_load(device, NULL, 0, &none));
  FAILS(NOT_FOUND, amdrt_kernel_open(module, "absent", &kernel));
}

void check_kernels(void) {
  amdrt_compile_options options = {.defines = (const char *[]){"BLOCK=128", NULL},
                                   .instances = (const char *[]){"axpy<float>", NULL}};
  OK(amdrt_module_compile_file(device, "kernels.hip", &options, &module));
  OK(amdrt_kernel_open(module, "axpy<float>", &axpy));
  launches();
  structs();
  end_pointers();
  barriers();
  refusals();
  graphs();
  loading();
}
