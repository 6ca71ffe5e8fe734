// Matrix products.
#include "check.h"
#include <complex.h>

enum { BATCH = 2, M = 3, N = 4, K = 5 };

// A batch of row-major matrices, times one that is column-major with a leading dimension of K + 1.
static void real(amdrt_dtype input, amdrt_dtype output) {
  Array *a = ARRAY(input, BATCH, M, K), *b = ARRAY(input, N, K + 1),
        *c = ARRAY(output, BATCH, M, N);
  amdrt_tensor columns = {b->t.buffer, b->t.offset, input, 2, {K, N}, {1, K + 1}};
  OK(amdrt_gemm(stream, 2, &a->t, &columns, -0.5, &c->t, NULL));
  EACH(row, BATCH * M)
    EACH(col, N) {
      c->v[row * N + col] *= -0.5;
      EACH(k, K) c->v[row * N + col] += 2 * a->v[row * K + k] * b->v[col * (K + 1) + k];
    }
  MATCHES(c);
}

static void conjugated(amdrt_dtype dtype) {
  Array *a = ARRAY(dtype, K, M), *b = ARRAY(dtype, N, K), *c = ARRAY(dtype, M, N);
  double complex *av = (void *)a->v, *bv = (void *)b->v, *cv = (void *)c->v;
  amdrt_gemm_options options = {.op_a = AMDRT_OP_ADJOINT,
                                .op_b = AMDRT_OP_TRANSPOSE,
                                .alpha_imaginary = 2,
                                .beta_imaginary = -1};
  OK(amdrt_gemm(stream, 1, &a->t, &b->t, 0, &c->t, &options));
  EACH(row, M)
    EACH(col, N) {
      cv[row * N + col] *= -I;
      EACH(k, K) cv[row * N + col] += (1 + 2 * I) * conj(av[k * M + row]) * bv[col * K + k];
    }
  MATCHES(c);
}

// All three lie in one buffer.
static void integers(void) {
  struct {
    int8_t a[8], b[4];
    int32_t c[2];
  } data = {{1, 2, 3, 4, -5, 6, -7, 8}, {100, 10, 1, -1}, {1000, 2000}};
  amdrt_buffer all = buffer_of(&data, sizeof data);
  amdrt_tensor a = {all, 0, AMDRT_I8, 2, {2, 4}, {0}}, b = {all, 8, AMDRT_I8, 2, {4, 1}, {0}};
  amdrt_tensor c = {all, 12, AMDRT_I32, 2, {2, 1}, {0}};
  FAILS(INVALID_ARGUMENT, amdrt_gemm(stream, 0.5, &a, &b, 1, &c, NULL));
  FAILS(INVALID_ARGUMENT, amdrt_gemm(stream, 1, &a, &b, 1, &c, &(amdrt_gemm_options){.op_b = 3}));
  OK(amdrt_gemm(stream, 1, &a, &b, 1, &c, NULL));
  EACH(row, 2)
    EACH(k, 4) data.c[row] += data.a[row * 4 + k] * data.b[k];
  EXPECT(holds(all, &data, sizeof data));
  OK(amdrt_buffer_destroy(all));
}

void check_gemm(void) {
  real(AMDRT_F32, AMDRT_F32);
  real(AMDRT_F64, AMDRT_F64);
  real(AMDRT_F16, AMDRT_F16);
  real(AMDRT_F16, AMDRT_F32);
  real(AMDRT_BF16, AMDRT_BF16);
  real(AMDRT_BF16, AMDRT_F32);
  conjugated(AMDRT_COMPLEX_F32);
  conjugated(AMDRT_COMPLEX_F64);
  integers();
}
