// Assertions, and arrays to compare with references.
#include "check.h"

void expect(int condition, const char *text, const char *file, int line) {
  if (condition) return;
  fprintf(stderr, "%s:%d: expected %s\nlast error: %s\n", file, line, text, amdrt_last_error());
  _Exit(1);
}

void expect_status(amdrt_status wanted, amdrt_status got, const char *text, const char *file,
                   int line) {
  if (got != wanted)
    fprintf(stderr, "%s instead of %s\n", amdrt_status_name(got), amdrt_status_name(wanted));
  expect(got == wanted, text, file, line);
  // A message starts with the name of the function that failed.
  if (got != AMDRT_OK)
    expect(strncmp(text, amdrt_last_error(), strcspn(text, "(")) == 0, "a message", file, line);
}

amdrt_buffer buffer_of(const void *data, size_t bytes) {
  amdrt_buffer buffer;
  OK(amdrt_buffer_create_from(stream, data, bytes, &buffer));
  return buffer;
}

int holds(amdrt_buffer buffer, const void *data, size_t bytes) {
  void *copy = malloc(bytes);
  OK(amdrt_download(stream, copy, buffer, 0, bytes));
  int same = memcmp(copy, data, bytes) == 0;
  free(copy);
  return same;
}

static Array *arrays;

static amdrt_dtype real_type(amdrt_dtype dtype) {
  return dtype == AMDRT_COMPLEX_F32 ? AMDRT_F32 : dtype == AMDRT_COMPLEX_F64 ? AMDRT_F64 : dtype;
}

static double element(amdrt_dtype dtype, const void *data, size_t i) {
  switch (dtype) {
  case AMDRT_F16: return amdrt_f16_to_f32(((const uint16_t *)data)[i]);
  case AMDRT_BF16: return amdrt_bf16_to_f32(((const uint16_t *)data)[i]);
  case AMDRT_F32: return ((const float *)data)[i];
  default: return ((const double *)data)[i];
  }
}

Array *array(amdrt_dtype dtype, const size_t *shape, size_t rank) {
  static uint32_t seed = 1;
  Array *a = calloc(1, sizeof *a);
  a->t.dtype = dtype, a->t.rank = (uint32_t)rank, a->count = real_type(dtype) == dtype ? 1 : 2;
  EACH(axis, rank) a->count *= a->t.shape[axis] = shape[axis];
  a->v = malloc(a->count * sizeof(double));
  EACH(i, a->count) a->v[i] = (seed = seed * 1664525 + 1013904223) / 2147483648.0 - 1;
  // Not at the buffer's start, so that a call that ignores the offset is caught.
  a->t.offset = 64;
  OK(amdrt_buffer_create(stream, 64 + a->count * amdrt_dtype_size(real_type(dtype)), &a->t.buffer));
  store(a);
  a->next = arrays;
  return arrays = a;
}

void free_arrays(void) {
  for (Array *a; (a = arrays); free(a)) {
    OK(amdrt_buffer_destroy(a->t.buffer));
    free(a->v);
    arrays = a->next;
  }
}

void store(Array *a) {
  amdrt_dtype dtype = real_type(a->t.dtype);
  size_t bytes = a->count * amdrt_dtype_size(dtype);
  void *data = malloc(bytes);
  EACH(i, a->count) {
    if (dtype == AMDRT_F16) ((uint16_t *)data)[i] = amdrt_f16_from_f32((float)a->v[i]);
    else if (dtype == AMDRT_BF16) ((uint16_t *)data)[i] = amdrt_bf16_from_f32((float)a->v[i]);
    else if (dtype == AMDRT_F32) ((float *)data)[i] = (float)a->v[i];
    else ((double *)data)[i] = a->v[i];
    a->v[i] = element(dtype, data, i);
  }
  OK(amdrt_upload(stream, a->t.buffer, a->t.offset, data, bytes));
  free(data);
}

void matches(Array *a, const char *file, int line) {
  amdrt_dtype dtype = real_type(a->t.dtype);
  double tolerance = dtype == AMDRT_BF16  ? 2e-2
                     : dtype == AMDRT_F16 ? 3e-3
                     : dtype == AMDRT_F32 ? 2e-5
                                          : 1e-12;
  size_t bytes = a->count * amdrt_dtype_size(dtype);
  void *data = malloc(bytes);
  OK(amdrt_download(stream, data, a->t.buffer, a->t.offset, bytes));
  EACH(i, a->count) {
    double got = element(dtype, data, i);
    int near = fabs(got - a->v[i]) <= tolerance * (1 + fabs(a->v[i]));
    if (!near) fprintf(stderr, "element %zu of type %u is %g, not %g\n", i, dtype, got, a->v[i]);
    expect(near, "the reference's values", file, line);
    a->v[i] = got;
  }
  free(data);
}
