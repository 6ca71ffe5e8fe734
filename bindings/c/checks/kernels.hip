// The kernels of both programs. BLOCK is the size of sum's blocks.
// compile-check: define BLOCK=128; instantiate axpy<float>

struct Point {
  float x, y, z;
};

__device__ unsigned launches;

template <class T> __global__ void axpy(unsigned n, T a, const T *x, T *y) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += a * x[i];
  if (i == 0) atomicAdd(&launches, 1u);
}

__global__ void shift(Point *points, Point by, const Point *instead) {
  if (instead) by = *instead;
  Point &point = points[threadIdx.x];
  point = {point.x + by.x, point.y + by.y, point.z + by.z};
}

__global__ void count(const int *begin, const int *end, int *elements) { *elements = end - begin; }

// On the CPU a thread that waits has its stack put aside, and this makes that stack deep.
__device__ __noinline__ int add_after_barrier(const int *a, const int *b, bool active) {
  volatile int kept[64];
  kept[threadIdx.x % 64] = *a;
  __syncthreads();
  return kept[threadIdx.x % 64] + (active ? *b : 0);
}

__global__ void sum(const int *x, int *totals) {
  extern __shared__ int partial[];
  int *own = partial + threadIdx.x, value = x[blockIdx.x * BLOCK + threadIdx.x];
  *own = value + __shfl_xor(value, 1);
  for (unsigned step = BLOCK / 2; step > 1; step /= 2) {
    value = add_after_barrier(own, own + step, threadIdx.x < step);
    if (threadIdx.x < step) *own = value;
  }
  if (threadIdx.x == 0) totals[blockIdx.x] = *own;
}
