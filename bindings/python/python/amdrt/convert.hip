// Converts a contiguous array. FROM and TO are real types, and WIDE holds any FROM exactly.
__global__ void convert(uint64_t count, const FROM *x, TO *out) {
  uint64_t step = uint64_t(gridDim.x) * blockDim.x;
  for (uint64_t i = uint64_t(blockIdx.x) * blockDim.x + threadIdx.x; i < count; i += step) {
    WIDE value = WIDE(x[i]);
    out[i] = TRUTH ? TO(NARROW(value != 0)) : TO(NARROW(value));
  }
}
