__global__ void scale(unsigned n, float factor, const float *x, float *y) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = factor * x[i];
}

__global__ void add(const float *a, const float *b, float *out) {
  out[threadIdx.x] = a[threadIdx.x] + b[threadIdx.x];
}

__global__ void increment(int *x) { x[threadIdx.x] += 1; }

__global__ void integers(int8_t a, uint16_t b, int64_t c, uint64_t d, bool e, uint64_t *out) {
  out[0] = int64_t(a), out[1] = b, out[2] = c, out[3] = d, out[4] = e;
}

__global__ void floats(amdrt::f16 a, amdrt::bf16 b, float c, double d, double *out) {
  out[0] = float(a), out[1] = float(b), out[2] = c, out[3] = d;
}

struct Pair {
  int count;
  float weight;
};

__global__ void structs(Pair pair, const float4 *vectors, const float *extra, float *out) {
  *out = pair.count * pair.weight + vectors[1].w + (extra ? *extra : 0);
}

__global__ void sizes(unsigned *out) {
  out[0] = gridDim.x, out[1] = gridDim.y, out[2] = gridDim.z;
  out[3] = blockDim.x, out[4] = blockDim.y, out[5] = blockDim.z;
}

__global__ void reverse(int *x) {
  extern __shared__ int held[];
  held[threadIdx.x] = x[threadIdx.x];
  __syncthreads();
  x[threadIdx.x] = held[blockDim.x - 1 - threadIdx.x];
}

template <class T> __global__ void set(T *x, T value) { *x = value; }

__device__ int totals[2];
__global__ void count() { atomicAdd(&totals[1], totals[0]); }

#ifdef AMDRT_BACKEND_CPU
__global__ void call(uint64_t function, uint64_t argument) {
  reinterpret_cast<int (*)(uint64_t)>(function)(argument);
}
#endif
