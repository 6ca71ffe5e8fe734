// The activation of a hidden layer, and its derivative.

__global__ void activate(unsigned n, float* x) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) x[i] = tanhf(x[i]);
}

// Turns the gradient at the activation's output `y` into that at its input.
__global__ void activate_backward(unsigned n, const float* y, float* gradient) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) gradient[i] *= 1.0f - y[i] * y[i];
}
