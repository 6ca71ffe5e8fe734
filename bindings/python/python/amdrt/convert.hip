// Changes an array's element type.
// compile-check: define FROM=double; define TO=amdrt::f16; define WIDE=double; define ODD=1
// compile-check: define FROM=amdrt::bf16; define TO=int64_t; define WIDE=float; define NARROW=int64_t

// Narrows to the neighbour whose last bit is set, unless the value is exact. Rounding that to a
// shorter float then gives what rounding the double would have.
__device__ float round_to_odd(double value) {
  float nearest = float(value);
  if (double(nearest) == value || value != value) return nearest;
  bool is_further = fabs(double(nearest)) > fabs(value);
  return __uint_as_float((__float_as_uint(nearest) - is_further) | 1);
}

// Converts a contiguous array. FROM and TO are real types, and WIDE holds any FROM exactly.
__global__ void convert(uint64_t count, const FROM *x, TO *out) {
  uint64_t step = uint64_t(gridDim.x) * blockDim.x;
  for (uint64_t i = uint64_t(blockIdx.x) * blockDim.x + threadIdx.x; i < count; i += step) {
    WIDE value = WIDE(x[i]);
#if TRUTH
    out[i] = TO(NARROW(value != 0));
#elif ODD
    out[i] = TO(round_to_odd(value));
#else
    out[i] = TO(NARROW(value));
#endif
  }
}
