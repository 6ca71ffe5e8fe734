// Fourier transforms.
#include "check.h"
#include <complex.h>

static double complex turn(double fraction) { return cexp(-2 * acos(-1) * I * fraction); }

// Overlapping frames of one real signal, and each back on its own.
static void frames(void) {
  enum { FRAMES = 3, N = 8, HOP = 4, BINS = N / 2 + 1, SAMPLES = (FRAMES - 1) * HOP + N };
  Array *signal = ARRAY(AMDRT_F32, SAMPLES), *back = ARRAY(AMDRT_F32, FRAMES, N);
  Array *spectrum = ARRAY(AMDRT_COMPLEX_F32, FRAMES, BINS);
  amdrt_fft_options options = {.signal_strides = {1}, .signal_distance = HOP};
  amdrt_fft fft;
  size_t n = N, bytes;
  OK(amdrt_fft_create(device, AMDRT_F32, &n, 1, FRAMES, &options, &fft));
  OK(amdrt_fft_get_signal_bytes(fft, &bytes));
  EXPECT(bytes == SAMPLES * sizeof(float));
  OK(amdrt_fft_get_spectrum_bytes(fft, &bytes));
  EXPECT(bytes == FRAMES * BINS * 2 * sizeof(float));
  FAILS(INVALID_ARGUMENT,
        amdrt_fft_forward(stream, fft, signal->t.buffer, 68, spectrum->t.buffer, 64));
  FAILS(OVERLAP, amdrt_fft_forward(stream, fft, spectrum->t.buffer, 8, spectrum->t.buffer, 64));
  OK(amdrt_fft_forward(stream, fft, signal->t.buffer, 64, spectrum->t.buffer, 64));
  OK(amdrt_fft_destroy(fft));
  EACH(frame, FRAMES)
    EACH(k, BINS) {
      double complex sum = 0;
      EACH(t, N) sum += signal->v[frame * HOP + t] * turn((double)(k * t) / N);
      ((double complex *)spectrum->v)[frame * BINS + k] = sum;
    }
  MATCHES(spectrum);

  OK(amdrt_fft_create(device, AMDRT_F32, &n, 1, FRAMES, NULL, &fft));
  OK(amdrt_fft_inverse(stream, fft, spectrum->t.buffer, 64, back->t.buffer, 64));
  EACH(frame, FRAMES)
    EACH(t, N) back->v[frame * N + t] = signal->v[frame * HOP + t];
  MATCHES(back);
  OK(amdrt_fft_destroy(fft));
}

static void image_in_place(void) {
  enum { ROWS = 4, COLS = 4 };
  Array *data = ARRAY(AMDRT_COMPLEX_F64, ROWS, COLS);
  double complex before[ROWS * COLS], *after = (void *)data->v;
  amdrt_fft_options options = {.scale = AMDRT_FFT_SCALE_ORTHO};
  amdrt_fft fft;
  memcpy(before, data->v, sizeof before);
  OK(amdrt_fft_create(device, AMDRT_COMPLEX_F64, data->t.shape, 2, 1, &options, &fft));
  OK(amdrt_fft_forward(stream, fft, data->t.buffer, 64, data->t.buffer, 64));
  EACH(k, ROWS * COLS) {
    after[k] = 0;
    EACH(t, ROWS * COLS) {
      double fraction =
          (double)(k / COLS * (t / COLS)) / ROWS + (double)(k % COLS * (t % COLS)) / COLS;
      after[k] += before[t] * turn(fraction) / sqrt(ROWS * COLS);
    }
  }
  MATCHES(data);
  OK(amdrt_fft_destroy(fft));
}

void check_fft(void) {
  amdrt_fft none;
  FAILS(INVALID_ARGUMENT, amdrt_fft_create(device, AMDRT_F16, (size_t[]){4}, 1, 1, NULL, &none));
  FAILS(INVALID_ARGUMENT, amdrt_fft_create(device, AMDRT_F32, (size_t[]){4}, 9, 1, NULL, &none));
  FAILS(INVALID_ARGUMENT,
        amdrt_fft_create(device, AMDRT_F32, (size_t[]){4}, 1, SIZE_MAX, NULL, &none));
  FAILS(INVALID_ARGUMENT, amdrt_fft_create(device, AMDRT_F32, NULL, 1, 1, NULL, &none));
  const amdrt_fft_options half_set[] = {{.signal_distance = 20},
                                        {.signal_strides = {4, 1}},
                                        {.spectrum_strides = {3}, .spectrum_distance = 12}};
  EACH(i, COUNT(half_set)) {
    FAILS(INVALID_ARGUMENT,
          amdrt_fft_create(device, AMDRT_F32, (size_t[]){4, 4}, 2, 2, &half_set[i], &none));
    SAYS("or none");
  }
  frames();
  image_in_place();
}
