// Devices, pools, copies, streams and events.
#include "check.h"

static void devices(void) {
  size_t count, free_bytes, matching = 0;
  amdrt_device other;
  amdrt_device_info facts;
  OK(amdrt_device_count(&count));
  EACH(index, count) {
    OK(amdrt_device_open_index(index, &other));
    OK(amdrt_device_get_info(other, &facts));
    matching += strcmp(facts.id, info.id) == 0;
    EXPECT((facts.backend == AMDRT_DEVICE_CPU) == (index == count - 1));
    OK(amdrt_device_destroy(other));
  }
  EXPECT(matching == 1);
  FAILS(NOT_FOUND, amdrt_device_open_index(count, &other));
  EXPECT(info.name[0] && (info.wave_size == 32 || info.wave_size == 64));
  OK(amdrt_device_get_free_bytes(device, &free_bytes));
  EXPECT(free_bytes > 0 && free_bytes <= info.total_bytes);
}

static void halves(void) {
  EXPECT(amdrt_f16_from_f32(-1.5f) == 0xbe00 && amdrt_f16_to_f32(0x3400) == 0.25f);
  EXPECT(amdrt_bf16_from_f32(-1.5f) == 0xbfc0 && amdrt_bf16_to_f32(0x3e80) == 0.25f);
  EXPECT(amdrt_dtype_size(AMDRT_COMPLEX_F64) == 16 && amdrt_dtype_size(0) == 0);
}

static void pools(void) {
  amdrt_stream_options options = {.priority = AMDRT_PRIORITY_HIGH};
  amdrt_stream limited;
  amdrt_buffer buffer;
  amdrt_pool_stats stats;
  OK(amdrt_pool_create(device, &options.pool));
  OK(amdrt_pool_set_limit(options.pool, 1 << 20));
  OK(amdrt_stream_create(device, &options, &limited));
  EACH(turn, 2) {
    OK(amdrt_buffer_create_uninitialized(limited, 4096, &buffer));
    OK(amdrt_buffer_destroy(buffer));
  }
  OK(amdrt_pool_get_stats(options.pool, &stats));
  EXPECT(stats.cached_bytes == 4096 && stats.used_bytes == 0 && stats.limit_bytes == 1 << 20);
  EXPECT(stats.hits == 1 && stats.misses == 1 && stats.peak_bytes == 4096);
  OK(amdrt_pool_trim(options.pool));
  OK(amdrt_pool_get_stats(options.pool, &stats));
  EXPECT(stats.cached_bytes == 0);
  OK(amdrt_pool_destroy(options.pool));
  FAILS(OUT_OF_MEMORY, amdrt_buffer_create(limited, 2 << 20, &buffer));
  OK(amdrt_stream_destroy(limited));

  OK(amdrt_pool_open_default(device, &options.pool));
  OK(amdrt_buffer_create(stream, 4096, &buffer));
  OK(amdrt_pool_get_stats(options.pool, &stats));
  EXPECT(stats.used_bytes == 4096 && stats.limit_bytes == SIZE_MAX);
  OK(amdrt_buffer_destroy(buffer));
  OK(amdrt_device_trim(device));
  OK(amdrt_pool_get_stats(options.pool, &stats));
  EXPECT(stats.used_bytes == 0 && stats.cached_bytes == 0);
  OK(amdrt_pool_destroy(options.pool));
}

static void copies(void) {
  amdrt_buffer buffer, empty, on_cpu;
  size_t size;
  char *odd = malloc(8);
  OK(amdrt_buffer_create(stream, 24, &buffer));
  OK(amdrt_buffer_get_size(buffer, &size));
  EXPECT(size == 24 && HOLDS(buffer, (char[24]){0}));
  OK(amdrt_fill(stream, buffer, 0, AMDRT_WHOLE, ".", 1));
  OK(amdrt_fill(stream, buffer, 7, 16, "01234567", 8));
  OK(amdrt_upload(stream, buffer, 1, &"_abc"[1], 3));
  OK(amdrt_copy(stream, buffer, 4, buffer, 1, 3));
  EXPECT(holds(buffer, ".abcabc0123456701234567.", 24));
  OK(amdrt_download(stream, odd + 1, buffer, 5, 7));
  EXPECT(memcmp(odd + 1, "bc01234", 7) == 0);
  // Its first byte was never set, like a struct's padding.
  OK(amdrt_upload(stream, buffer, 16, odd, 8));
  OK(amdrt_fill(stream, buffer, 16, 8, "zy", 2));
  free(odd);

  OK(amdrt_buffer_create_from(stream, NULL, 0, &empty));
  OK(amdrt_upload(stream, buffer, 24, NULL, 0));
  OK(amdrt_download(stream, NULL, empty, 0, 0));
  OK(amdrt_copy(stream, buffer, 3, buffer, 3, 0));
  EXPECT(holds(buffer, ".abcabc012345670zyzyzyzy", 24));

  amdrt_device cpu;
  amdrt_stream cpu_stream;
  OK(amdrt_device_open("cpu", &cpu));
  OK(amdrt_stream_create(cpu, NULL, &cpu_stream));
  OK(amdrt_buffer_create_from(cpu_stream, "peer", 4, &on_cpu));
  OK(amdrt_copy(stream, buffer, 0, on_cpu, 0, 4));
  EXPECT(holds(buffer, "peerabc", 7));
  if (info.backend != AMDRT_DEVICE_CPU)
    FAILS(WRONG_DEVICE, amdrt_fill(stream, on_cpu, 0, 4, "", 1));
  OK(amdrt_device_destroy(cpu));
  OK(amdrt_stream_destroy(cpu_stream));
  OK(amdrt_buffer_destroy(on_cpu));
  OK(amdrt_buffer_destroy(empty));
  OK(amdrt_buffer_destroy(buffer));
}

static void pinned_memory(void) {
  amdrt_pinned pinned;
  amdrt_buffer buffer = buffer_of("....", 4);
  void *host;
  OK(amdrt_pinned_create(device, 8, &pinned));
  OK(amdrt_pinned_access(pinned, &host));
  memcpy(host, "abcd", 4);
  OK(amdrt_upload_pinned(stream, buffer, 1, pinned, 2, 2));
  OK(amdrt_download_pinned(stream, pinned, 4, buffer, 0, 4));
  OK(amdrt_pinned_access(pinned, &host));
  EXPECT(memcmp(host, "abcd.cd.", 8) == 0);
  FAILS(INVALID_ARGUMENT, amdrt_upload_pinned(stream, buffer, 0, pinned, SIZE_MAX, 2));
  FAILS(INVALID_ARGUMENT, amdrt_download_pinned(stream, pinned, 6, buffer, 0, 4));
  OK(amdrt_pinned_destroy(pinned));
  OK(amdrt_buffer_destroy(buffer));
}

static void in_callback(amdrt_status status, void *user) {
  amdrt_buffer *buffer = user;
  OK(status);
  FAILS(CALLBACK, amdrt_fill(stream, *buffer, 0, 1, "", 1));
  OK(amdrt_buffer_destroy(*buffer));
  *buffer = NULL;
}

static void streams_and_events(void) {
  amdrt_stream other;
  amdrt_event start, end;
  amdrt_buffer buffer = buffer_of("....", 4);
  uint32_t yes;
  double seconds = -1;
  OK(amdrt_event_record(stream, &start));
  OK(amdrt_stream_fork(stream, &other));
  OK(amdrt_fill(other, buffer, 0, 4, "ab", 2));
  EXPECT(holds(buffer, "abab", 4));

  OK(amdrt_stream_add_callback(other, in_callback, &buffer));
  OK(amdrt_event_record(other, &end));
  OK(amdrt_stream_wait(stream, end));
  OK(amdrt_stream_synchronize(stream));
  EXPECT(buffer == NULL);
  OK(amdrt_event_synchronize(end));
  OK(amdrt_event_is_complete(end, &yes));
  EXPECT(yes == 1);
  OK(amdrt_event_elapsed_seconds(start, end, &seconds));
  EXPECT(seconds >= 0);

  buffer = buffer_of("", 1);
  OK(amdrt_stream_add_callback(other, in_callback, &buffer));
  OK(amdrt_stream_join(stream, other));
  OK(amdrt_stream_destroy(other));
  OK(amdrt_stream_synchronize(stream));
  OK(amdrt_stream_is_idle(stream, &yes));
  EXPECT(yes == 1 && buffer == NULL);
  OK(amdrt_event_destroy(start));
  OK(amdrt_event_destroy(end));
}

void check_runtime(void) {
  devices();
  halves();
  pools();
  copies();
  pinned_memory();
  streams_and_events();
}
