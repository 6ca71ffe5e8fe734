// Operators on elements and on rows.
#include "check.h"

enum { ROWS = 3, WIDTH = 8, ALL = ROWS * WIDTH };

static double activated(uint32_t activation, double x) {
  switch (activation) {
  case AMDRT_RELU: return fmax(x, 0);
  case AMDRT_GELU: return x / 2 * (1 + erf(x / sqrt(2)));
  case AMDRT_GELU_TANH: return x / 2 * (1 + tanh(sqrt(2 / acos(-1)) * (x + 0.044715 * x * x * x)));
  case AMDRT_SILU: return x / (1 + exp(-x));
  case AMDRT_SIGMOID: return 1 / (1 + exp(-x));
  case AMDRT_TANH: return tanh(x);
  default: return x;
  }
}

static double combined(uint32_t arithmetic, double a, double b) {
  switch (arithmetic) {
  case AMDRT_ADD: return a + b;
  case AMDRT_SUBTRACT: return a - b;
  case AMDRT_MULTIPLY: return a * b;
  case AMDRT_DIVIDE: return a / b;
  case AMDRT_MIN: return fmin(a, b);
  default: return fmax(a, b);
  }
}

static void elements(amdrt_dtype dtype) {
  Array *x = ARRAY(dtype, ROWS, WIDTH), *row = ARRAY(dtype, WIDTH),
        *out = ARRAY(dtype, ROWS, WIDTH);
  // The constants mean the same on every device, and a GPU compiles a kernel for each.
  int all = info.backend == AMDRT_DEVICE_CPU;
  for (uint32_t activation = AMDRT_IDENTITY; activation <= AMDRT_TANH; ++activation) {
    if (!all && activation != AMDRT_GELU) continue;
    OK(amdrt_activate(stream, &x->t, activation, &out->t));
    EACH(i, ALL) out->v[i] = activated(activation, x->v[i]);
    MATCHES(out);
  }
  OK(amdrt_activate(stream, &out->t, AMDRT_GELU, &out->t));
  EACH(i, ALL) out->v[i] = activated(AMDRT_GELU, out->v[i]);
  MATCHES(out);
  for (uint32_t arithmetic = AMDRT_ADD; arithmetic <= AMDRT_MAX; ++arithmetic) {
    if (!all && arithmetic != AMDRT_SUBTRACT) continue;
    OK(amdrt_combine(stream, &x->t, arithmetic, &row->t, AMDRT_TANH, &out->t));
    EACH(i, ALL) out->v[i] = tanh(combined(arithmetic, x->v[i], row->v[i % WIDTH]));
    MATCHES(out);
  }
  OK(amdrt_combine(stream, &out->t, AMDRT_SUBTRACT, &row->t, AMDRT_TANH, &out->t));
  EACH(i, ALL) out->v[i] = tanh(out->v[i] - row->v[i % WIDTH]);
  MATCHES(out);
  OK(amdrt_swiglu(stream, &x->t, &row->t, &out->t));
  EACH(i, ALL) out->v[i] = activated(AMDRT_SILU, x->v[i]) * row->v[i % WIDTH];
  MATCHES(out);

  Array *wide = ARRAY(AMDRT_F32, WIDTH, ROWS);
  amdrt_tensor transposed = {x->t.buffer, x->t.offset, dtype, 2, {WIDTH, ROWS}, {1, WIDTH}};
  OK(amdrt_convert(stream, &transposed, &wide->t));
  EACH(i, ALL) wide->v[i] = x->v[i % ROWS * WIDTH + i / ROWS];
  MATCHES(wide);
}

static void softmaxes(amdrt_dtype dtype) {
  Array *x = ARRAY(dtype, ROWS, WIDTH), *out = ARRAY(dtype, ROWS, WIDTH);
  double sums[ROWS] = {0};
  EACH(i, ALL) sums[i / WIDTH] += exp(x->v[i]);
  OK(amdrt_softmax(stream, &x->t, &out->t));
  EACH(i, ALL) out->v[i] = exp(x->v[i]) / sums[i / WIDTH];
  MATCHES(out);
  OK(amdrt_log_softmax(stream, &x->t, &out->t));
  EACH(i, ALL) out->v[i] = x->v[i] - log(sums[i / WIDTH]);
  MATCHES(out);
}

static void normalise(const double *x, int rms, double epsilon, double *out) {
  for (size_t row = 0; row < ROWS; ++row, x += WIDTH, out += WIDTH) {
    double mean = 0, squares = 0;
    if (!rms)
      EACH(i, WIDTH) mean += x[i] / WIDTH;
    EACH(i, WIDTH) squares += (x[i] - mean) * (x[i] - mean) / WIDTH;
    EACH(i, WIDTH) out[i] = (x[i] - mean) / sqrt(squares + epsilon);
  }
}

static void norms(amdrt_dtype dtype) {
  Array *x = ARRAY(dtype, ROWS, WIDTH), *residual = ARRAY(dtype, ROWS, WIDTH);
  Array *weight = ARRAY(dtype, WIDTH), *bias = ARRAY(dtype, WIDTH),
        *out = ARRAY(dtype, ROWS, WIDTH);
  OK(amdrt_norm(stream, &x->t, &out->t,
                &(amdrt_norm_options){.weight = &weight->t, .bias = &bias->t}));
  normalise(x->v, 0, 1e-5, out->v);
  EACH(i, ALL) out->v[i] = out->v[i] * weight->v[i % WIDTH] + bias->v[i % WIDTH];
  MATCHES(out);

  amdrt_norm_options rms = {.kind = AMDRT_NORM_RMS, .epsilon = 0.5f};
  OK(amdrt_add_norm(stream, &residual->t, &x->t, &out->t, &rms));
  EACH(i, ALL) residual->v[i] += x->v[i];
  MATCHES(residual);
  normalise(residual->v, 1, 0.5, out->v);
  MATCHES(out);
  OK(amdrt_add_norm(stream, &residual->t, &x->t, &residual->t, &rms));
  EACH(i, ALL) residual->v[i] += x->v[i];
  normalise(residual->v, 1, 0.5, residual->v);
  MATCHES(residual);
}

static void linear(amdrt_dtype dtype) {
  enum { OUTPUTS = 5 };
  Array *x = ARRAY(dtype, ROWS, WIDTH), *weight = ARRAY(dtype, OUTPUTS, WIDTH);
  Array *bias = ARRAY(dtype, OUTPUTS), *out = ARRAY(dtype, ROWS, OUTPUTS);
  double normal[ALL];
  amdrt_linear_options options = {.bias = &bias->t,
                                  .norm = &(amdrt_norm_options){.kind = AMDRT_NORM_RMS},
                                  .activation = AMDRT_SILU,
                                  .accumulate = 1};
  OK(amdrt_linear(stream, &x->t, &weight->t, &out->t, &options));
  normalise(x->v, 1, 1e-5, normal);
  EACH(row, ROWS)
    EACH(o, OUTPUTS) {
      double sum = out->v[row * OUTPUTS + o] + bias->v[o];
      EACH(i, WIDTH) sum += normal[row * WIDTH + i] * weight->v[o * WIDTH + i];
      out->v[row * OUTPUTS + o] = activated(AMDRT_SILU, sum);
    }
  MATCHES(out);

  // The same memory as (inputs, outputs).
  amdrt_tensor in_out = {weight->t.buffer, weight->t.offset, dtype, 2,
                         {OUTPUTS, WIDTH}, {1, OUTPUTS}};
  OK(amdrt_linear(stream, &x->t, &in_out, &out->t, NULL));
  EACH(row, ROWS)
    EACH(o, OUTPUTS) {
      out->v[row * OUTPUTS + o] = 0;
      EACH(i, WIDTH)
        out->v[row * OUTPUTS + o] += x->v[row * WIDTH + i] * weight->v[i * OUTPUTS + o];
    }
  MATCHES(out);
}

static void reductions(amdrt_dtype dtype) {
  Array *x = ARRAY(dtype, ROWS, WIDTH), *means = ARRAY(dtype, WIDTH), *top = ARRAY(dtype, ROWS, 2);
  OK(amdrt_mean(stream, &x->t, 0, &means->t));
  EACH(i, WIDTH) means->v[i] = (x->v[i] + x->v[WIDTH + i] + x->v[2 * WIDTH + i]) / ROWS;
  MATCHES(means);

  // The two greatest of each row, and then the greatest.
  uint32_t ids[3 * ROWS] = {0};
  amdrt_buffer buffer = BUFFER_OF(ids);
  OK(amdrt_top_k(stream, &x->t, &top->t, &(amdrt_tensor){buffer, 0, AMDRT_U32, 2, {ROWS, 2}, {0}}));
  OK(amdrt_argmax(stream, &x->t, &(amdrt_tensor){buffer, 8 * ROWS, AMDRT_U32, 1, {ROWS}, {0}}));
  EACH(row, ROWS)
    EACH(i, WIDTH) {
      const double *v = x->v + row * WIDTH;
      size_t place = 0;
      EACH(j, WIDTH) place += v[j] > v[i] || (v[j] == v[i] && j < i);
      if (place < 2) ids[row * 2 + place] = (uint32_t)i, top->v[row * 2 + place] = v[i];
      if (place == 0) ids[2 * ROWS + row] = (uint32_t)i;
    }
  MATCHES(top);
  EXPECT(HOLDS(buffer, ids));
  OK(amdrt_buffer_destroy(buffer));
}

void check_rows(amdrt_dtype dtype) {
  elements(dtype);
  softmaxes(dtype);
  norms(dtype);
  linear(dtype);
  reductions(dtype);
}
