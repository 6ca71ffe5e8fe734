// What the parts of the C program share.
#ifndef CHECK_H
#define CHECK_H

#include <amdrt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern amdrt_device device;
extern amdrt_device_info info;
extern amdrt_stream stream;

// Each ends the program if it does not hold.
#define EXPECT(condition) expect(condition, #condition, __FILE__, __LINE__)
#define FAILS(status, call) expect_status(AMDRT_ERROR_##status, call, #call, __FILE__, __LINE__)
#define OK(call) expect_status(AMDRT_OK, call, #call, __FILE__, __LINE__)
#define SAYS(text) EXPECT(strstr(amdrt_last_error(), text) != NULL)
void expect(int condition, const char *text, const char *file, int line);
void expect_status(amdrt_status wanted, amdrt_status got, const char *text, const char *file,
                   int line);

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define EACH(index, count) for (size_t index = 0; index < (size_t)(count); ++index)

// A buffer with a copy of an array, and whether a buffer holds such a copy.
#define BUFFER_OF(array) buffer_of(array, sizeof array)
#define HOLDS(buffer, array) holds(buffer, array, sizeof array)
amdrt_buffer buffer_of(const void *data, size_t bytes);
int holds(amdrt_buffer buffer, const void *data, size_t bytes);

// A tensor on the device, with the values that it should have. Complex elements are two values.
typedef struct Array {
  amdrt_tensor t;
  size_t count;
  double *v;
  struct Array *next;
} Array;

// Random values from -1 to 1, as the type holds them. They last until free_arrays.
#define ARRAY(dtype, ...) \
  array(dtype, (size_t[]){__VA_ARGS__}, sizeof((size_t[]){__VA_ARGS__}) / sizeof(size_t))
Array *array(amdrt_dtype dtype, const size_t *shape, size_t rank);
void free_arrays(void);
// Rounds the values to the type, and uploads them.
void store(Array *array);
// Compares the device's values with the array's, to the type's precision, and then adopts them.
#define MATCHES(array) matches(array, __FILE__, __LINE__)
void matches(Array *array, const char *file, int line);

void check_runtime(void);
void check_kernels(void);
void check_misuse(void);
void check_threads(void);
void check_interop(void);
void check_gemm(void);
void check_fft(void);
void check_rows(amdrt_dtype dtype);
void check_transformer(amdrt_dtype dtype);
void check_vision(amdrt_dtype dtype);

#endif
