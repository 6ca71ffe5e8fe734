// Operators on images.
#include "check.h"

enum { CHANNELS = 2, SIDE = 5, AREA = SIDE * SIDE };

// A pixel, or NULL in the padding. Coordinates that are negative have wrapped around.
static const double *pixel(const Array *x, size_t channel, size_t row, size_t col) {
  return row < SIDE && col < SIDE ? &x->v[channel * AREA + row * SIDE + col] : NULL;
}

static void convolution(Array *x) {
  enum { FILTERS = 4, ROWS = 3, COLS = 3 };
  amdrt_dtype dtype = x->t.dtype;
  Array *weight = ARRAY(dtype, FILTERS, 1, 3, 2), *bias = ARRAY(dtype, FILTERS);
  Array *residual = ARRAY(dtype, 1, FILTERS, ROWS, COLS),
        *out = ARRAY(dtype, 1, FILTERS, ROWS, COLS);
  amdrt_conv2d_options options = {.stride = {2},
                                  .padding = {1},
                                  .dilation = {0, 2},
                                  .groups = 2,
                                  .bias = &bias->t,
                                  .residual = &residual->t,
                                  .relu = 1};
  OK(amdrt_conv2d(stream, &x->t, &weight->t, &out->t, &options));
  EACH(filter, FILTERS)
    EACH(row, ROWS)
      EACH(col, COLS) {
        size_t at = (filter * ROWS + row) * COLS + col;
        double sum = bias->v[filter] + residual->v[at];
        EACH(i, 3)
          EACH(j, 2) {
            const double *input = pixel(x, filter / 2, 2 * row + i - 1, col + 2 * j);
            if (input) sum += *input * weight->v[filter * 6 + i * 2 + j];
          }
        out->v[at] = fmax(sum, 0);
      }
  MATCHES(out);
}

static void pooling(Array *x) {
  Array *greatest = ARRAY(x->t.dtype, 1, CHANNELS, 3, 3),
        *means = ARRAY(x->t.dtype, 1, CHANNELS, 3, 3);
  amdrt_pool2d_options hanging = {.window = {2, 2}, .ceil_mode = 1};
  amdrt_pool2d_options padded = {
      .window = {3, 3}, .stride = {2, 2}, .padding = {1, 1}, .exclude_padding = 1};
  OK(amdrt_max_pool2d(stream, &x->t, &greatest->t, &hanging));
  OK(amdrt_avg_pool2d(stream, &x->t, &means->t, &padded));
  EACH(at, CHANNELS * 9) {
    double most = -INFINITY, sum = 0, count = 0;
    EACH(i, 3)
      EACH(j, 3) {
        const double *input = pixel(x, at / 9, at / 3 % 3 * 2 + i - 1, at % 3 * 2 + j - 1);
        if (input) sum += *input, ++count;
        if (input && i && j) most = fmax(most, *input);
      }
    greatest->v[at] = most, means->v[at] = sum / count;
  }
  MATCHES(greatest);
  MATCHES(means);

  Array *whole = ARRAY(x->t.dtype, 1, CHANNELS, 1, 1);
  OK(amdrt_max_pool2d(stream, &x->t, &whole->t, NULL));
  EACH(i, x->count) whole->v[i / AREA] = i % AREA ? fmax(whole->v[i / AREA], x->v[i]) : x->v[i];
  MATCHES(whole);
}

static void batch_norm(Array *x) {
  Array *mean = ARRAY(AMDRT_F32, CHANNELS), *variance = ARRAY(AMDRT_F32, CHANNELS);
  Array *weight = ARRAY(AMDRT_F32, CHANNELS), *bias = ARRAY(AMDRT_F32, CHANNELS);
  Array *out = ARRAY(x->t.dtype, 1, CHANNELS, SIDE, SIDE);
  EACH(c, CHANNELS) variance->v[c] += 1;
  store(variance);
  OK(amdrt_batch_norm(stream, &x->t, &mean->t, &variance->t, &weight->t, &bias->t, 0.25f, &out->t));
  EACH(i, x->count) {
    size_t c = i / AREA;
    out->v[i] = (x->v[i] - mean->v[c]) / sqrt(variance->v[c] + 0.25) * weight->v[c] + bias->v[c];
  }
  MATCHES(out);
}

void check_vision(amdrt_dtype dtype) {
  Array *x = ARRAY(dtype, 1, CHANNELS, SIDE, SIDE);
  convolution(x);
  pooling(x);
  batch_norm(x);
}
