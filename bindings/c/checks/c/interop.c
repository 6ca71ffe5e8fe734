// Memory and streams that are shared with the vendor's own interface.
#include "check.h"
#include <dlfcn.h>

// HIP and CUDA give these three the same parameters.
static int (*allocate)(void **, size_t);
static int (*deallocate)(void *);
static int (*set_async)(void *, unsigned char, size_t, void *);

static int allocate_on_host(void **pointer, size_t bytes) { return !(*pointer = calloc(bytes, 1)); }
static int deallocate_on_host(void *pointer) { return free(pointer), 0; }
static int set_on_host(void *pointer, unsigned char value, size_t bytes, void *native) {
  return memset(pointer, value, bytes), native != NULL;
}

static void find(void *library, const char *name, void *function) {
  void *symbol = library ? dlsym(library, name) : NULL;
  EXPECT(symbol != NULL);
  memcpy(function, &symbol, sizeof symbol);
}

static void find_vendor(void) {
  if (info.backend == AMDRT_DEVICE_CPU) {
    allocate = allocate_on_host, deallocate = deallocate_on_host, set_async = set_on_host;
    return;
  }
  int hip = info.backend == AMDRT_DEVICE_HIP;
  void *library = dlopen(hip ? "libamdhip64.so.7" : "libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
  if (!library) library = dlopen("libamdhip64.so.6", RTLD_NOW | RTLD_NOLOAD);
  find(library, hip ? "hipMalloc" : "cuMemAlloc_v2", &allocate);
  find(library, hip ? "hipFree" : "cuMemFree_v2", &deallocate);
  find(library, hip ? "hipMemsetD8Async" : "cuMemsetD8Async", &set_async);
}

static int releases;
static void *expected_stream;

static void release(void *pointer) {
  EXPECT(deallocate(pointer) == 0);
  ++releases;
}

static int32_t set_middle(void *native, void *pointer) {
  EXPECT(native == expected_stream);
  FAILS(CALLBACK, amdrt_stream_synchronize(stream));
  return set_async((char *)pointer + 2, '!', 4, native);
}

static int32_t give_up(void *native, void *user) { return (void)native, (void)user, 42; }

void check_interop(void) {
  amdrt_stream other;
  amdrt_buffer wrapped;
  void *memory, *reported;
  find_vendor();
  OK(amdrt_stream_create(device, NULL, &other));
  OK(amdrt_stream_get_native(other, &expected_stream));
  EXPECT((expected_stream == NULL) == (info.backend == AMDRT_DEVICE_CPU));

  EXPECT(allocate(&memory, 8) == 0);
  FAILS(INVALID_ARGUMENT, amdrt_buffer_wrap(device, NULL, 8, release, memory, &wrapped));
  FAILS(INVALID_ARGUMENT, amdrt_buffer_wrap(device, memory, 8, release, memory, NULL));
  OK(amdrt_buffer_wrap(device, memory, 8, release, memory, &wrapped));
  OK(amdrt_buffer_get_pointer(wrapped, &reported));
  EXPECT(reported == memory);

  // Only the declaration orders the foreign work between two calls on another stream.
  amdrt_arg written = amdrt_arg_out(wrapped, AMDRT_U8);
  OK(amdrt_upload(stream, wrapped, 0, "abcdefgh", 8));
  OK(amdrt_stream_submit(other, &written, 1, set_middle, memory));
  EXPECT(holds(wrapped, "ab!!!!gh", 8));
  FAILS(CALLBACK, amdrt_stream_submit(other, NULL, 0, give_up, NULL));
  SAYS("returned 42");
  OK(amdrt_capture_begin(other));
  FAILS(CAPTURE, amdrt_stream_submit(other, &written, 1, set_middle, memory));
  OK(amdrt_stream_destroy(other));

  OK(amdrt_device_synchronize(device));
  EXPECT(releases == 0);
  OK(amdrt_fill(stream, wrapped, 0, 8, "", 1));
  OK(amdrt_buffer_destroy(wrapped));
  OK(amdrt_device_synchronize(device));
  EXPECT(releases == 1);
}
