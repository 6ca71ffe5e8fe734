// amdrt: devices, streams, buffers, kernels, graphs, GEMM, FFT and neural operators, on AMD GPUs,
// NVIDIA GPUs and the CPU. For C99 and later, and for C++, which also has amdrt.hpp.
//
// This file is generated from the library's source. These rules hold for every function:
//
// Errors     A call returns AMDRT_OK or a code, and amdrt_last_error says why. After a failure a
//            result (`out`) is null or zero.
// Handles    Destroy each handle that you get, in any order and at any time: work that is queued
//            keeps what it uses. A null, destroyed or wrong handle is AMDRT_ERROR_INVALID_HANDLE.
// Threads    Any thread may use any handle. The child of a fork must not use amdrt.
// Pointers   amdrt keeps none after the call, but for `user` and amdrt_buffer_wrap's. A `void *`
//            needs no alignment. An array of no elements may be null, and an array of strings or
//            arguments has at most 4,096. Strings are UTF-8, except paths.
// Ranges     Offsets count bytes. Ranges of one call may share a buffer, but one that is written
//            may not overlap another (AMDRT_ERROR_OVERLAP).
// Options    Start a struct of options from all zeros, which are the defaults, as is a null
//            pointer. Later versions give `reserved` words a meaning.
// Operators  Neural operators take AMDRT_F32, AMDRT_F16 or AMDRT_BF16, the same in all tensors
//            unless they say otherwise. They compute in float, and can be captured in graphs.
// Callbacks  They may destroy handles but not use them, and must return: no exception or longjmp.

#ifndef AMDRT_H
#define AMDRT_H

#include <stddef.h>
#include <stdint.h>

#define AMDRT_VERSION_MAJOR 0
#define AMDRT_VERSION_MINOR 1
#define AMDRT_VERSION_PATCH 0
#define AMDRT_VERSION_STRING "0.1.0"
// The version as one number that grows: 1002003 is 1.2.3.
#define AMDRT_VERSION \
  (AMDRT_VERSION_MAJOR * 1000000 + AMDRT_VERSION_MINOR * 1000 + AMDRT_VERSION_PATCH)

// As the `bytes` of an amdrt_arg or of amdrt_fill: all from the offset to the buffer's end.
#define AMDRT_WHOLE SIZE_MAX

// An AMD GPU, through ROCm.
#define AMDRT_DEVICE_HIP 1

// An NVIDIA GPU, through CUDA.
#define AMDRT_DEVICE_CUDA 2

// The host's processor.
#define AMDRT_DEVICE_CPU 3

// The default priority.
#define AMDRT_PRIORITY_NORMAL 0

// The lowest priority that the device has.
#define AMDRT_PRIORITY_LOW 1

// The highest priority that the device has.
#define AMDRT_PRIORITY_HIGH 2

// The argument is a value.
#define AMDRT_ARG_VALUE 1

// The argument is memory that is only read. The kernel's parameter is a pointer to const.
#define AMDRT_ARG_IN 2

// The argument is memory that may be read and written. It overlaps no other argument.
#define AMDRT_ARG_OUT 3

// The argument is a null pointer.
#define AMDRT_ARG_NULL 4

// The matrix as it is.
#define AMDRT_OP_NONE 0

// Its transpose.
#define AMDRT_OP_TRANSPOSE 1

// Its conjugate transpose.
#define AMDRT_OP_ADJOINT 2

// The inverse transform is divided by n, the product of the lengths.
#define AMDRT_FFT_SCALE_INVERSE 0

// Both directions are divided by the square root of n.
#define AMDRT_FFT_SCALE_ORTHO 1

// The forward transform is divided by n.
#define AMDRT_FFT_SCALE_FORWARD 2

// Neither direction is scaled, as in rocFFT and FFTW.
#define AMDRT_FFT_SCALE_NONE 3

// No activation.
#define AMDRT_IDENTITY 0

// The activation max(x, 0).
#define AMDRT_RELU 1

// GELU by the error function, as in BERT.
#define AMDRT_GELU 2

// GELU by tanh, as in GPT-2.
#define AMDRT_GELU_TANH 3

// The activation x / (1 + exp(-x)).
#define AMDRT_SILU 4

// The activation 1 / (1 + exp(-x)).
#define AMDRT_SIGMOID 5

// The activation tanh(x).
#define AMDRT_TANH 6

// The arithmetic a + b. Its constants are apart from the activations', so a swap is an error.
#define AMDRT_ADD 256

// The arithmetic a - b.
#define AMDRT_SUBTRACT 257

// The arithmetic a * b.
#define AMDRT_MULTIPLY 258

// The arithmetic a / b.
#define AMDRT_DIVIDE 259

// The lesser of a and b.
#define AMDRT_MIN 260

// The greater of a and b.
#define AMDRT_MAX 261

// LayerNorm: (x - mean(x)) / sqrt(variance(x) + epsilon).
#define AMDRT_NORM_LAYER 0

// RMSNorm: x / sqrt(mean(x * x) + epsilon).
#define AMDRT_NORM_RMS 1

// Pair i of a head is elements i and i + size / 2, as in Hugging Face's Llama.
#define AMDRT_PAIR_HALVES 0

// Pair i of a head is elements 2i and 2i + 1, as in Meta's Llama.
#define AMDRT_PAIR_ADJACENT 1

typedef struct amdrt_buffer_t amdrt_buffer_t;

typedef struct amdrt_device_t amdrt_device_t;

typedef struct amdrt_event_t amdrt_event_t;

typedef struct amdrt_fft_t amdrt_fft_t;

typedef struct amdrt_graph_t amdrt_graph_t;

typedef struct amdrt_kernel_t amdrt_kernel_t;

typedef struct amdrt_module_t amdrt_module_t;

typedef struct amdrt_pinned_t amdrt_pinned_t;

typedef struct amdrt_pool_t amdrt_pool_t;

typedef struct amdrt_rope_t amdrt_rope_t;

typedef struct amdrt_stream_t amdrt_stream_t;

// AMDRT_OK or an AMDRT_ERROR_* code. Later versions may add codes.
typedef int32_t amdrt_status;

// A GPU, or the host's processor. Two handles of one device are interchangeable.
typedef struct amdrt_device_t *amdrt_device;

// The fixed facts about a device.
typedef struct amdrt_device_info {
  // The name that amdrt_device_open takes, such as "hip:0".
  char id[32];
  // The product's name.
  char name[256];
  // What kernels are compiled for, such as "gfx1100".
  char target[128];
  // A GPU's place on the bus, such as "0000:03:00.0", or "".
  char pci_bus_id[32];
  // An AMDRT_DEVICE_* constant.
  uint32_t backend;
  // The device's number, as hipSetDevice counts.
  uint32_t ordinal;
  // How many threads run in step: 32 or 64.
  uint32_t wave_size;
  // Compute units, multiprocessors or processor cores.
  uint32_t compute_units;
  // 1 for a GPU that shares the host's memory.
  uint32_t integrated;
  // The most threads in one block.
  uint32_t max_block_threads;
  // The most threads along each axis of a block.
  uint32_t max_block[3];
  // The most blocks along each axis of a grid.
  uint32_t max_grid[3];
  // The most shared memory in one block.
  size_t max_shared_bytes;
  // The size of the device's memory.
  size_t total_bytes;
  // Zeros.
  uint64_t reserved[16];
} amdrt_device_info;

// The type of an element: one of the constants from AMDRT_F32 to AMDRT_COMPLEX_F64.
typedef uint32_t amdrt_dtype;

// A cache of device memory, which streams allocate buffers from.
typedef struct amdrt_pool_t *amdrt_pool;

// What a pool holds and has done.
typedef struct amdrt_pool_stats {
  // Bytes that buffers, graphs and streams own.
  size_t used_bytes;
  // Bytes kept for reuse.
  size_t cached_bytes;
  // The most that the pool has held at one time.
  size_t peak_bytes;
  // The most that it may hold, or SIZE_MAX.
  size_t limit_bytes;
  // Allocations served from the cache.
  uint64_t hits;
  // Allocations that went to the driver.
  uint64_t misses;
  // Zeros.
  uint64_t reserved[8];
} amdrt_pool_stats;

// The options of amdrt_stream_create.
typedef struct amdrt_stream_options {
  // Where the stream's buffers and workspace come from. Null is the device's default pool.
  amdrt_pool pool;
  // An AMDRT_PRIORITY_* constant. It is a hint.
  uint32_t priority;
  // Zeros.
  uint64_t reserved[4];
} amdrt_stream_options;

// A queue of work that a device runs in order, while the host goes on. Streams that use the same
// buffer are ordered for you, so results are those of running the calls one by one.
typedef struct amdrt_stream_t *amdrt_stream;

// A function that a stream calls. `status` is AMDRT_OK unless the device was lost.
typedef void (*amdrt_callback)(amdrt_status status, void *user);

// Bytes in a device's memory. Any stream of that device may use them.
typedef struct amdrt_buffer_t *amdrt_buffer;

// A point in a stream's work, to wait for or to measure time from.
typedef struct amdrt_event_t *amdrt_event;

// The options of a compilation. Each list is null, or an array of strings that ends in NULL.
typedef struct amdrt_compile_options {
  // Macros, as "NAME=VALUE", or "NAME" for the value 1.
  const char *const *defines;
  // Folders to search for headers.
  const char *const *include_dirs;
  // Instances of kernel templates to compile, such as `scale<float>`. That is also their name.
  const char *const *instances;
  // Arguments for the device's compiler.
  const char *const *flags;
  // Not 0 to trade floating-point accuracy for speed.
  uint32_t fast_math;
  // Not 0 to compile for a debugger.
  uint32_t debug;
  // Zeros.
  uint64_t reserved[8];
} amdrt_compile_options;

// Kernels and variables, loaded on one device. Its code is trusted: on the CPU it runs inside your
// process.
typedef struct amdrt_module_t *amdrt_module;

// Page-locked host memory. Copies of it run at the bus's full speed, and return at once.
typedef struct amdrt_pinned_t *amdrt_pinned;

// A `__global__` function of a module.
typedef struct amdrt_kernel_t *amdrt_kernel;

// What a kernel needs and allows.
typedef struct amdrt_kernel_info {
  // The shared memory that the kernel declares. The CPU reports 0.
  size_t static_shared_bytes;
  // The most threads in a block, given the kernel's registers and launch bounds.
  uint32_t max_block_threads;
  // Zeros.
  uint64_t reserved[8];
} amdrt_kernel_info;

// The shape of a launch. An axis that is not used has the size 1.
typedef struct amdrt_launch_config {
  // Blocks along x, y and z. A launch with no blocks does nothing, but {n, 0, 0}, which is what
  // C makes of {n}, is an error.
  uint32_t grid[3];
  // Each block's threads along x, y and z.
  uint32_t block[3];
  // Each block's `extern __shared__` memory.
  size_t shared_bytes;
} amdrt_launch_config;

// One argument of a kernel. The amdrt_arg_* functions make them.
typedef struct amdrt_arg {
  // An AMDRT_ARG_* constant.
  uint32_t kind;
  // The type of the value, or of what the pointer points to. A `void *` takes any.
  amdrt_dtype dtype;
  // For a value: where it is. It is read during the launch call.
  const void *value;
  // For memory: the buffer.
  amdrt_buffer buffer;
  // For memory: where the range starts, in bytes.
  size_t offset;
  // For memory: the range's size, or AMDRT_WHOLE. With 0 the kernel gets an address that it may
  // not read or write through, such as the end of an array.
  size_t bytes;
} amdrt_arg;

// Recorded work that replays for the cost of about one launch. It keeps the buffers, modules and
// plans that it uses, also after their handles are destroyed.
typedef struct amdrt_graph_t *amdrt_graph;

// A function that frees the memory of amdrt_buffer_wrap.
typedef void (*amdrt_release)(void *user);

// A function that queues work on a hipStream_t or CUstream, and returns 0 if it succeeded.
typedef int32_t (*amdrt_submit)(void *native_stream, void *user);

// A part of a buffer, seen as an array with a type and a shape. It owns nothing. For example:
//
// `amdrt_tensor x = {.buffer = b, .dtype = AMDRT_F32, .rank = 2, .shape = {8, 64}};`
//
// A tensor takes up the bytes from its first element to its last, gaps included. One that is
// written may not overlap itself or, unless the function says so, any other.
typedef struct amdrt_tensor {
  // The memory.
  amdrt_buffer buffer;
  // Where the first element is, in bytes.
  size_t offset;
  // The type of the elements.
  amdrt_dtype dtype;
  // The number of axes, at most 6. Entries of `shape` and `strides` past it mean nothing. 0 is
  // a scalar, whose shape[0] must be 0, so that a rank which was left out is an error.
  uint32_t rank;
  // The size of each axis.
  size_t shape[8];
  // The step along each axis, in elements. All zeros mean row-major with no gaps.
  size_t strides[8];
} amdrt_tensor;

// The options of amdrt_gemm.
typedef struct amdrt_gemm_options {
  // What is taken of `a`: an AMDRT_OP_* constant.
  uint32_t op_a;
  // What is taken of `b`.
  uint32_t op_b;
  // The imaginary part of `alpha`, for complex matrices.
  double alpha_imaginary;
  // The imaginary part of `beta`.
  double beta_imaginary;
  // Not 0 to let float inputs be rounded to 11 significant bits where that is faster.
  uint32_t allow_tf32;
  // Zeros.
  uint64_t reserved[8];
} amdrt_gemm_options;

// The options of amdrt_fft_create. Strides and distances count each side's own elements. For
// each side, leave them all 0, which means no gaps, or set every axis's stride and the distance.
typedef struct amdrt_fft_options {
  // An AMDRT_FFT_SCALE_* constant.
  uint32_t scale;
  // The step along each axis of a signal.
  size_t signal_strides[3];
  // The step from one signal of the batch to the next. A batch of one needs none.
  size_t signal_distance;
  // As signal_strides, for a spectrum.
  size_t spectrum_strides[3];
  // As signal_distance, for spectra.
  size_t spectrum_distance;
  // Zeros.
  uint64_t reserved[4];
} amdrt_fft_options;

// A reusable plan for Fourier transforms, with the layout, signs and scaling of numpy.fft.
typedef struct amdrt_fft_t *amdrt_fft;

// A normalisation along the last axis.
typedef struct amdrt_norm_options {
  // An AMDRT_NORM_* constant.
  uint32_t kind;
  // 0 means 1e-5.
  float epsilon;
  // Null, or a vector that multiplies each normalised row.
  const struct amdrt_tensor *weight;
  // Null, or a vector that is added after that.
  const struct amdrt_tensor *bias;
  // Zeros.
  uint64_t reserved[4];
} amdrt_norm_options;

// The options of amdrt_linear.
typedef struct amdrt_linear_options {
  // Null, or a vector of (outputs) to add.
  const struct amdrt_tensor *bias;
  // Null, or a normalisation that the rows of `x` go through first.
  const struct amdrt_norm_options *norm;
  // What is applied last, such as AMDRT_GELU.
  uint32_t activation;
  // Not 0 to add what `out` already holds, before the activation.
  uint32_t accumulate;
  // Zeros.
  uint64_t reserved[8];
} amdrt_linear_options;

// Where in its sequence the first token that an operator is given stands. A null pointer means 0.
typedef struct amdrt_position {
  // The position, below 2^32. A graph keeps it for good.
  size_t index;
  // Null, or in place of `index` a contiguous AMDRT_U32 tensor with one position for the batch
  // or one for each sequence. It is read when the work runs, so one graph serves every token.
  const struct amdrt_tensor *indices;
} amdrt_position;

// The frequencies of a rotary position embedding, on one device.
typedef struct amdrt_rope_t *amdrt_rope;

// The options of amdrt_attention.
typedef struct amdrt_attention_options {
  // What the dot products are multiplied by. 0 means 1 / sqrt(head size).
  float scale;
  // Not 0 to let query t see only the keys up to position + t. With no position, the last query
  // lines up with the last key.
  uint32_t causal;
  // If not null, the keys and values are a cache of this many earlier tokens and then the
  // queries' own. The rest is never read.
  const struct amdrt_position *position;
  // Null, or (batch, keys) of AMDRT_U8. Keys where it is 0 are hidden.
  const struct amdrt_tensor *key_mask;
  // Zeros.
  uint64_t reserved[8];
} amdrt_attention_options;

// The options of amdrt_conv2d. Pairs are {rows, columns}.
typedef struct amdrt_conv2d_options {
  // How far the filter moves from one output to the next. 0 means 1.
  size_t stride[2];
  // How many zeros lie on each side of the input.
  size_t padding[2];
  // The distance between the filter's taps. 0 means 1.
  size_t dilation[2];
  // How many independent groups the channels form. 0 means 1.
  size_t groups;
  // Null, or a contiguous vector of (filters) to add.
  const struct amdrt_tensor *bias;
  // Null, or a tensor with the shape and strides of `out` to add.
  const struct amdrt_tensor *residual;
  // Not 0 to apply ReLU last.
  uint32_t relu;
  // Not 0 to let float inputs be rounded to 11 significant bits where that is faster.
  uint32_t allow_tf32;
  // Zeros.
  uint64_t reserved[8];
} amdrt_conv2d_options;

// The options of amdrt_max_pool2d and amdrt_avg_pool2d. Pairs are {rows, columns}.
typedef struct amdrt_pool2d_options {
  // The window's size. {0, 0} means the whole image.
  size_t window[2];
  // How far the window moves from one output to the next. {0, 0} means its own size.
  size_t stride[2];
  // The padding on each side, of at most half a window.
  size_t padding[2];
  // Not 0 to keep a last window that hangs over the padded edge.
  uint32_t ceil_mode;
  // Not 0 to leave the padding out of an average, instead of counting it as zeros.
  uint32_t exclude_padding;
  // Zeros.
  uint64_t reserved[4];
} amdrt_pool2d_options;

// Success.
#define AMDRT_OK 0

// A pointer, size, shape, range, constant or name breaks a rule of the call.
#define AMDRT_ERROR_INVALID_ARGUMENT 1

// A handle is null, destroyed, or of another kind.
#define AMDRT_ERROR_INVALID_HANDLE 2

// Memory that the call writes overlaps another of its operands.
#define AMDRT_ERROR_OVERLAP 3

// A kernel's parameters differ from the arguments that were passed.
#define AMDRT_ERROR_SIGNATURE_MISMATCH 4

// A buffer, kernel, plan or graph belongs to another device.
#define AMDRT_ERROR_WRONG_DEVICE 5

// The call is not allowed during a capture, or needs one.
#define AMDRT_ERROR_CAPTURE 6

// The device, kernel, variable or file does not exist.
#define AMDRT_ERROR_NOT_FOUND 7

// A GPU is present but cannot be used until the machine's set-up changes.
#define AMDRT_ERROR_DEVICE_UNAVAILABLE 8

// A vendor's library or the host's C++ compiler could not be loaded.
#define AMDRT_ERROR_LIBRARY_MISSING 9

// This device, library or version of amdrt cannot do what was asked.
#define AMDRT_ERROR_UNSUPPORTED 10

// The memory could not be had, or the pool's limit would be passed.
#define AMDRT_ERROR_OUT_OF_MEMORY 11

// Kernel source did not compile. The message holds the compiler's log.
#define AMDRT_ERROR_COMPILE 12

// Device code is damaged, or was built for another target.
#define AMDRT_ERROR_INVALID_BINARY 13

// A kernel faulted. The device does no further work in this process.
#define AMDRT_ERROR_DEVICE_LOST 14

// A file could not be read or written.
#define AMDRT_ERROR_IO 15

// The driver or a vendor's library failed for another reason.
#define AMDRT_ERROR_DRIVER 16

// A callback failed, or made a call that callbacks may not make.
#define AMDRT_ERROR_CALLBACK 17

// A bug in amdrt stopped the call.
#define AMDRT_ERROR_INTERNAL 18

// float.
#define AMDRT_F32 1

// IEEE 754 half precision. On the host, see amdrt_f16_from_f32.
#define AMDRT_F16 2

// bfloat16. On the host, see amdrt_bf16_from_f32.
#define AMDRT_BF16 3

// double.
#define AMDRT_F64 4

// int8_t.
#define AMDRT_I8 5

// uint8_t.
#define AMDRT_U8 6

// int16_t.
#define AMDRT_I16 7

// uint16_t.
#define AMDRT_U16 8

// int32_t.
#define AMDRT_I32 9

// uint32_t.
#define AMDRT_U32 10

// int64_t.
#define AMDRT_I64 11

// uint64_t.
#define AMDRT_U64 12

// Two floats: the real part, then the imaginary.
#define AMDRT_COMPLEX_F32 13

// Two doubles: the real part, then the imaginary.
#define AMDRT_COMPLEX_F64 14

// In an amdrt_arg, AMDRT_STRUCT + sizeof(T) is the dtype of a struct or vector T. A value's size
// is checked. Memory of this dtype passes for a pointer to any type.
#define AMDRT_STRUCT 65536

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The name of a code, such as "AMDRT_ERROR_OVERLAP", in static memory. It is never null.
const char *amdrt_status_name(amdrt_status status);

// How many handles exist in the process, for finding those that a program forgets to destroy.
size_t amdrt_handle_count(void);

// The message of this thread's latest failed call, or "" if there was none. It is UTF-8, and is
// valid until this thread's next failure or its end. A call that succeeds leaves it alone.
// Destroying a null handle is a failure too, so read the message before you clean up.
const char *amdrt_last_error(void);

// The loaded library's AMDRT_VERSION, which may be later than the header's.
uint32_t amdrt_version(void);

// The loaded library's AMDRT_VERSION_STRING, in static memory.
const char *amdrt_version_string(void);

// Opens "cpu", "hip", "hip:N", "cuda" or "cuda:N". A null name is the default device: the one in
// the environment variable AMDRT_DEVICE, else the first GPU, or the CPU if there is no GPU.
amdrt_status amdrt_device_open(const char *name, amdrt_device *out);

// Counts the usable devices: AMD GPUs, then NVIDIA GPUs, and last the CPU.
amdrt_status amdrt_device_count(size_t *out);

// Opens one of the devices that amdrt_device_count counts.
amdrt_status amdrt_device_open_index(size_t index, amdrt_device *out);

// Destroys the handle. The device, and all that was made on it, stays usable.
amdrt_status amdrt_device_destroy(amdrt_device device);

// Describes the device.
amdrt_status amdrt_device_get_info(amdrt_device device, struct amdrt_device_info *out);

// The bytes that the driver could still allocate. Memory that pools have cached is not free.
amdrt_status amdrt_device_get_free_bytes(amdrt_device device, size_t *out);

// Waits for amdrt's work on all of the device's streams, then frees the objects that were
// destroyed in use.
amdrt_status amdrt_device_synchronize(amdrt_device device);

// Gives all cached memory back to the driver. This can wait for every stream.
amdrt_status amdrt_device_trim(amdrt_device device);

// The bytes in one element, or 0 if there is no such type.
size_t amdrt_dtype_size(amdrt_dtype dtype);

// The bits of the nearest AMDRT_F16, with ties to even.
uint16_t amdrt_f16_from_f32(float value);

// The value of an AMDRT_F16.
float amdrt_f16_to_f32(uint16_t bits);

// The bits of the nearest AMDRT_BF16, with ties to even.
uint16_t amdrt_bf16_from_f32(float value);

// The value of an AMDRT_BF16.
float amdrt_bf16_to_f32(uint16_t bits);

// Creates an empty pool with no limit.
amdrt_status amdrt_pool_create(amdrt_device device, amdrt_pool *out);

// Makes a new handle of the pool that the device's streams use by default.
amdrt_status amdrt_pool_open_default(amdrt_device device, amdrt_pool *out);

// Destroys the handle. The pool lasts as long as its streams and buffers.
amdrt_status amdrt_pool_destroy(amdrt_pool pool);

// Limits the bytes that the pool holds, used and cached together. SIZE_MAX lifts the limit.
amdrt_status amdrt_pool_set_limit(amdrt_pool pool, size_t bytes);

// Reads the pool's counters.
amdrt_status amdrt_pool_get_stats(amdrt_pool pool, struct amdrt_pool_stats *out);

// Gives the pool's cached memory back to the driver. This can wait for every stream.
amdrt_status amdrt_pool_trim(amdrt_pool pool);

// Creates a stream.
amdrt_status amdrt_stream_create(amdrt_device device,
                                 const struct amdrt_stream_options *options,
                                 amdrt_stream *out);

// Destroys the handle, and discards a capture that was begun on it. Queued work still runs.
amdrt_status amdrt_stream_destroy(amdrt_stream stream);

// Waits until all work queued so far has finished.
amdrt_status amdrt_stream_synchronize(amdrt_stream stream);

// Gives 1 if all work queued so far has finished, and otherwise 0.
amdrt_status amdrt_stream_is_idle(amdrt_stream stream, uint32_t *out);

// Creates a stream whose work starts after the work queued on `stream` so far. During a capture
// it is one of the graph's at most 64 branches, and refuses work once the capture has ended.
amdrt_status amdrt_stream_fork(amdrt_stream stream, amdrt_stream *out);

// Makes later work on `stream` wait for all that has been queued on `other`.
amdrt_status amdrt_stream_join(amdrt_stream stream, amdrt_stream other);

// Queues `callback`, which runs once, on another thread, when the work before it has ended. Later
// work waits for it. It must not call HIP or CUDA.
amdrt_status amdrt_stream_add_callback(amdrt_stream stream, amdrt_callback callback, void *user);

// Allocates `bytes` zeros, aligned to 256, from the stream's pool. During a capture they are
// zeroed at once, and again by every replay.
amdrt_status amdrt_buffer_create(amdrt_stream stream, size_t bytes, amdrt_buffer *out);

// As amdrt_buffer_create, but queues no zeroing. Write each byte before you read it.
amdrt_status amdrt_buffer_create_uninitialized(amdrt_stream stream,
                                               size_t bytes,
                                               amdrt_buffer *out);

// Destroys the handle, without waiting. Work and graphs that use the memory keep it.
amdrt_status amdrt_buffer_destroy(amdrt_buffer buffer);

// The buffer's size in bytes.
amdrt_status amdrt_buffer_get_size(amdrt_buffer buffer, size_t *out);

// Allocates a buffer, and uploads `bytes` bytes into it.
amdrt_status amdrt_buffer_create_from(amdrt_stream stream,
                                      const void *from,
                                      size_t bytes,
                                      amdrt_buffer *out);

// Queues a copy from the host. `from` has been read when this returns, so it may change at once.
amdrt_status amdrt_upload(amdrt_stream stream,
                          amdrt_buffer to,
                          size_t to_offset,
                          const void *from,
                          size_t bytes);

// Copies to the host, after the work that writes the buffer, and waits until that is done.
amdrt_status amdrt_download(amdrt_stream stream,
                            void *to,
                            amdrt_buffer from,
                            size_t from_offset,
                            size_t bytes);

// Queues a copy between buffers, or between ranges of one that do not overlap. `to` is on the
// stream's device. If `from` is on another, the data passes through the host and the call waits.
amdrt_status amdrt_copy(amdrt_stream stream,
                        amdrt_buffer to,
                        size_t to_offset,
                        amdrt_buffer from,
                        size_t from_offset,
                        size_t bytes);

// Queues filling a range with copies of a value of 1, 2, 4, 8 or 16 bytes. `bytes` is a multiple
// of `value_bytes`, or AMDRT_WHOLE.
amdrt_status amdrt_fill(amdrt_stream stream,
                        amdrt_buffer to,
                        size_t to_offset,
                        size_t bytes,
                        const void *value,
                        size_t value_bytes);

// Creates an event at the point after all work queued so far.
amdrt_status amdrt_event_record(amdrt_stream stream, amdrt_event *out);

// Destroys the handle.
amdrt_status amdrt_event_destroy(amdrt_event event);

// Waits until the work before the event has finished.
amdrt_status amdrt_event_synchronize(amdrt_event event);

// Gives 1 if the work before the event has finished, and otherwise 0.
amdrt_status amdrt_event_is_complete(amdrt_event event, uint32_t *out);

// Waits for both events, and gives the device's time between them. `end` must not come first.
amdrt_status amdrt_event_elapsed_seconds(amdrt_event start, amdrt_event end, double *out);

// Makes later work on `stream` wait for `event`, of the same device. The host does not wait.
amdrt_status amdrt_stream_wait(amdrt_stream stream, amdrt_event event);

// Compiles at most 64 MiB of HIP C++, or finds it in the disk cache, and loads it. Messages call
// it `name`. A name that ends in ".cu" makes it CUDA device code, and ".ptx" makes it PTX.
amdrt_status amdrt_module_compile(amdrt_device device,
                                  const char *name,
                                  const char *source,
                                  const struct amdrt_compile_options *options,
                                  amdrt_module *out);

// As amdrt_module_compile, for a file. Its folder is searched for headers.
amdrt_status amdrt_module_compile_file(amdrt_device device,
                                       const char *path,
                                       const struct amdrt_compile_options *options,
                                       amdrt_module *out);

// Loads a copy of at most 1 GiB of compiled code: what `amdrt compile` wrote, an AMD code object
// or bundle, a cubin, a fat binary or PTX.
amdrt_status amdrt_module_load(amdrt_device device,
                               const void *code,
                               size_t bytes,
                               amdrt_module *out);

// As amdrt_module_load, for a file.
amdrt_status amdrt_module_load_file(amdrt_device device, const char *path, amdrt_module *out);

// Destroys the handle. The code stays loaded for its kernels, variables, graphs and queued work.
amdrt_status amdrt_module_destroy(amdrt_module module);

// Makes a buffer over a `__device__` or `__constant__` variable. Work on it is ordered against the
// module's launches. A variable has one such buffer at a time.
amdrt_status amdrt_buffer_open_global(amdrt_module module, const char *name, amdrt_buffer *out);

// Allocates `bytes` zeros, for copies to and from `device`.
amdrt_status amdrt_pinned_create(amdrt_device device, size_t bytes, amdrt_pinned *out);

// Destroys the handle, without waiting. Queued copies keep the memory.
amdrt_status amdrt_pinned_destroy(amdrt_pinned pinned);

// Waits for the memory's queued copies, and gives its address, which never changes. You may use
// the memory until you queue another copy of it or destroy it.
amdrt_status amdrt_pinned_access(amdrt_pinned pinned, void **out);

// Queues a copy from pinned memory.
amdrt_status amdrt_upload_pinned(amdrt_stream stream,
                                 amdrt_buffer to,
                                 size_t to_offset,
                                 amdrt_pinned from,
                                 size_t from_offset,
                                 size_t bytes);

// Queues a copy into pinned memory. amdrt_pinned_access waits for it.
amdrt_status amdrt_download_pinned(amdrt_stream stream,
                                   amdrt_pinned to,
                                   size_t to_offset,
                                   amdrt_buffer from,
                                   size_t from_offset,
                                   size_t bytes);

// Looks up a kernel by its name in the source, or by its symbol.
amdrt_status amdrt_kernel_open(amdrt_module module, const char *name, amdrt_kernel *out);

// Destroys the handle.
amdrt_status amdrt_kernel_destroy(amdrt_kernel kernel);

// Describes the kernel.
amdrt_status amdrt_kernel_get_info(amdrt_kernel kernel, struct amdrt_kernel_info *out);

// Enough blocks of `block_threads` threads for each of `items` to have a thread of its own.
struct amdrt_launch_config amdrt_launch_config_linear(size_t items, uint32_t block_threads);

// Queues a kernel, after checking `args` against its parameters. The kernel must stay within the
// ranges that it is given, write only those passed as AMDRT_ARG_OUT, and have no data races.
amdrt_status amdrt_launch(amdrt_stream stream,
                          amdrt_kernel kernel,
                          struct amdrt_launch_config config,
                          const struct amdrt_arg *args,
                          size_t count);

// An argument that is the value at `value`.
struct amdrt_arg amdrt_arg_value(const void *value, amdrt_dtype dtype);

// An argument that is a whole buffer, to be read. For a part, set its `offset` and `bytes`.
struct amdrt_arg amdrt_arg_in(amdrt_buffer buffer, amdrt_dtype dtype);

// As amdrt_arg_in, for a buffer that may be written too.
struct amdrt_arg amdrt_arg_out(amdrt_buffer buffer, amdrt_dtype dtype);

// An argument that is a null pointer.
struct amdrt_arg amdrt_arg_null(void);

// Makes the stream record its work instead of running it: launches, operators, fills, copies on
// the device and other graphs. Copies of host memory, events, callbacks and waiting fail with
// AMDRT_ERROR_CAPTURE, which does not spoil the capture. Other streams go on as usual.
amdrt_status amdrt_capture_begin(amdrt_stream stream);

// Ends the capture, joins its branches, and creates its graph.
amdrt_status amdrt_capture_end(amdrt_stream stream, amdrt_graph *out);

// Ends the capture, and discards what it recorded.
amdrt_status amdrt_capture_cancel(amdrt_stream stream);

// Destroys the handle, without waiting. Queued replays still run.
amdrt_status amdrt_graph_destroy(amdrt_graph graph);

// Queues the graph's work on any stream of its device.
amdrt_status amdrt_graph_replay(amdrt_stream stream, amdrt_graph graph);

// Gives one recorded launch of `kernel` a new shape and arguments, as amdrt_launch takes them.
// `nth` counts that kernel's launches from 0. Replays that are queued already keep the old ones.
amdrt_status amdrt_graph_update(amdrt_graph graph,
                                amdrt_kernel kernel,
                                size_t nth,
                                struct amdrt_launch_config config,
                                const struct amdrt_arg *args,
                                size_t count);

// Makes a buffer over device memory of yours, such as hipMalloc's, that no other buffer covers. On
// the CPU that is host memory. It must stay valid until `release` is called: on any thread, some
// time after the buffer, its graphs and its work are gone, and at the latest in the next
// amdrt_device_synchronize. `release` may be null, and is not called if this fails.
amdrt_status amdrt_buffer_wrap(amdrt_device device,
                               void *pointer,
                               size_t bytes,
                               amdrt_release release,
                               void *user,
                               amdrt_buffer *out);

// The buffer's address on its device, which never changes. Use it from amdrt_stream_submit, or
// while none of amdrt's work on the buffer is pending.
amdrt_status amdrt_buffer_get_pointer(amdrt_buffer buffer, void **out);

// The stream's hipStream_t or CUstream, or null on the CPU. It is yours to use while the handle
// lives, but not to destroy. amdrt does not know which buffers your work there uses.
// amdrt_stream_synchronize and events wait for that work, but amdrt_device_synchronize may not.
// This call fails during a capture.
amdrt_status amdrt_stream_get_native(amdrt_stream stream, void **out);

// Calls `submit` once before returning, with the device current, to queue work of yours on the
// native stream. `args` declares the memory that this work reads and writes, which is then ordered
// and kept alive as for a launch. On the CPU, `submit` gets a null stream and does the work
// itself, on another thread, when the stream reaches it. This cannot be captured.
amdrt_status amdrt_stream_submit(amdrt_stream stream,
                                 const struct amdrt_arg *args,
                                 size_t count,
                                 amdrt_submit submit,
                                 void *user);

// Queues c = alpha * a * b + beta * c. With a beta of 0, `c` is not read.
//
// Each tensor is (rows, columns) or (batch, rows, columns), with contiguous rows or columns: a
// column-major matrix has the strides {1, leading dimension}. An input has as many matrices as
// `c`, or one. `a` and `b` have one type. `c` has the same, or AMDRT_F32 for 16-bit floats, or
// AMDRT_I32 for AMDRT_I8.
amdrt_status amdrt_gemm(amdrt_stream stream,
                        double alpha,
                        const struct amdrt_tensor *a,
                        const struct amdrt_tensor *b,
                        double beta,
                        const struct amdrt_tensor *c,
                        const struct amdrt_gemm_options *options);

// Plans `batch` transforms of signals with 1 to 3 axes, each shorter than 2^31. `dtype` is the
// signal's: AMDRT_COMPLEX_F32, AMDRT_COMPLEX_F64, AMDRT_F32 or AMDRT_F64. The spectrum is complex.
// Where a real signal's last axis has n samples, the spectrum's has n / 2 + 1 bins.
amdrt_status amdrt_fft_create(amdrt_device device,
                              amdrt_dtype dtype,
                              const size_t *shape,
                              size_t rank,
                              size_t batch,
                              const struct amdrt_fft_options *options,
                              amdrt_fft *out);

// Destroys the handle, without waiting. Queued work and graphs keep what they use of the plan.
amdrt_status amdrt_fft_destroy(amdrt_fft fft);

// The bytes that the batch of signals takes up.
amdrt_status amdrt_fft_get_signal_bytes(amdrt_fft fft, size_t *out);

// The bytes that the batch of spectra takes up.
amdrt_status amdrt_fft_get_spectrum_bytes(amdrt_fft fft, size_t *out);

// Queues the forward transform of `signal` into `spectrum`. The same buffer and offset for both
// work in place; then each row of a real signal is padded to the size of a row of the spectrum.
amdrt_status amdrt_fft_forward(amdrt_stream stream,
                               amdrt_fft fft,
                               amdrt_buffer signal,
                               size_t signal_offset,
                               amdrt_buffer spectrum,
                               size_t spectrum_offset);

// Queues the inverse transform of `spectrum` into `signal`, which may also be in place.
amdrt_status amdrt_fft_inverse(amdrt_stream stream,
                               amdrt_fft fft,
                               amdrt_buffer spectrum,
                               size_t spectrum_offset,
                               amdrt_buffer signal,
                               size_t signal_offset);

// Queues out = activation(x). `x` is broadcast as in NumPy, and may be `out` itself.
amdrt_status amdrt_activate(amdrt_stream stream,
                            const struct amdrt_tensor *x,
                            uint32_t activation,
                            const struct amdrt_tensor *out);

// Queues out = activation(a arithmetic b), with an arithmetic from AMDRT_ADD to AMDRT_MAX. The
// inputs are broadcast, and `a` may be `out` itself.
amdrt_status amdrt_combine(amdrt_stream stream,
                           const struct amdrt_tensor *a,
                           uint32_t arithmetic,
                           const struct amdrt_tensor *b,
                           uint32_t activation,
                           const struct amdrt_tensor *out);

// Queues out = silu(gate) * up. The inputs are broadcast.
amdrt_status amdrt_swiglu(amdrt_stream stream,
                          const struct amdrt_tensor *gate,
                          const struct amdrt_tensor *up,
                          const struct amdrt_tensor *out);

// Queues a copy of `x`, broadcast, into the strides and type of `out`. The types are the same and
// of at most 4 bytes, or are two of AMDRT_F32, AMDRT_F16 and AMDRT_BF16. Ties round to even.
amdrt_status amdrt_convert(amdrt_stream stream,
                           const struct amdrt_tensor *x,
                           const struct amdrt_tensor *out);

// Queues the softmax along the last axis.
amdrt_status amdrt_softmax(amdrt_stream stream,
                           const struct amdrt_tensor *x,
                           const struct amdrt_tensor *out);

// Queues the logarithm of the softmax, computed without underflow.
amdrt_status amdrt_log_softmax(amdrt_stream stream,
                               const struct amdrt_tensor *x,
                               const struct amdrt_tensor *out);

// Queues out = norm(x).
amdrt_status amdrt_norm(amdrt_stream stream,
                        const struct amdrt_tensor *x,
                        const struct amdrt_tensor *out,
                        const struct amdrt_norm_options *options);

// Queues residual += x, then out = norm(residual), in one pass. `out` may be `residual` itself.
amdrt_status amdrt_add_norm(amdrt_stream stream,
                            const struct amdrt_tensor *residual,
                            const struct amdrt_tensor *x,
                            const struct amdrt_tensor *out,
                            const struct amdrt_norm_options *options);

// Queues the mean along `axis`. `out` has the other axes of `x`.
amdrt_status amdrt_mean(amdrt_stream stream,
                        const struct amdrt_tensor *x,
                        size_t axis,
                        const struct amdrt_tensor *out);

// Queues finding the greatest element along the last axis. `ids` is AMDRT_U32, with the other axes
// of `x`. A NaN is greater than any number, and of equals the first wins.
amdrt_status amdrt_argmax(amdrt_stream stream,
                          const struct amdrt_tensor *x,
                          const struct amdrt_tensor *ids);

// Queues finding the k greatest elements along the last axis, greatest first. `values` and `ids`
// (AMDRT_U32) have the shape of `x` with a last axis of k, which is at most 1,024.
amdrt_status amdrt_top_k(amdrt_stream stream,
                         const struct amdrt_tensor *x,
                         const struct amdrt_tensor *values,
                         const struct amdrt_tensor *ids);

// Queues a linear layer from (..., inputs) to (..., outputs). `weight` is (outputs, inputs), as in
// PyTorch; for the other order, give it the strides {1, outputs}. In each of the three, the rows
// or the columns are contiguous.
amdrt_status amdrt_linear(amdrt_stream stream,
                          const struct amdrt_tensor *x,
                          const struct amdrt_tensor *weight,
                          const struct amdrt_tensor *out,
                          const struct amdrt_linear_options *options);

// Queues copying the row of `table`, (rows, width), that each of `ids` (AMDRT_U32) names. `out` is
// the shape of `ids` and then (width). An id past the table gives zeros.
amdrt_status amdrt_embedding(amdrt_stream stream,
                             const struct amdrt_tensor *ids,
                             const struct amdrt_tensor *table,
                             const struct amdrt_tensor *out);

// Queues adding row position + t of `table` to token t of `x`, (batch, tokens, width).
amdrt_status amdrt_add_positions(amdrt_stream stream,
                                 const struct amdrt_tensor *x,
                                 const struct amdrt_tensor *table,
                                 const struct amdrt_position *position);

// Queues writing token t of `x`, (batch, tokens, ...), to token position + t of `cache`,
// (batch, capacity, ...). Both are AMDRT_F32, AMDRT_F16, AMDRT_BF16, AMDRT_U32 or AMDRT_U8.
amdrt_status amdrt_append(amdrt_stream stream,
                          const struct amdrt_tensor *x,
                          const struct amdrt_position *position,
                          const struct amdrt_tensor *cache);

// Queues adding `tokens` to each of the `indices` of an amdrt_position.
amdrt_status amdrt_advance(amdrt_stream stream, const struct amdrt_tensor *indices, size_t tokens);

// Creates an embedding that rotates the first `size` elements of each head: pair i by
// base^(-2i / size) radians a position. `size` is even, and at most 65,536.
amdrt_status amdrt_rope_create(amdrt_stream stream,
                               uint32_t pairing,
                               size_t size,
                               double base,
                               amdrt_rope *out);

// As amdrt_rope_create, with each pair's radians a position, for models that rescale them.
amdrt_status amdrt_rope_create_from(amdrt_stream stream,
                                    uint32_t pairing,
                                    const double *frequencies,
                                    size_t count,
                                    amdrt_rope *out);

// Destroys the handle, without waiting.
amdrt_status amdrt_rope_destroy(amdrt_rope rope);

// Queues rotating each head of `x`, (batch, tokens, heads, head size). `x` may be `out` itself.
amdrt_status amdrt_rope_apply(amdrt_stream stream,
                              amdrt_rope rope,
                              const struct amdrt_tensor *x,
                              const struct amdrt_position *position,
                              const struct amdrt_tensor *out);

// Queues out = softmax(scale * q * transpose(k)) * v for each sequence and head. `q` and `out` are
// (batch, queries, heads, head size), and `k` and `v` are (batch, keys, key heads, head size).
// Each key head serves an equal run of query heads. The head size is at most 256.
amdrt_status amdrt_attention(amdrt_stream stream,
                             const struct amdrt_tensor *q,
                             const struct amdrt_tensor *k,
                             const struct amdrt_tensor *v,
                             const struct amdrt_tensor *out,
                             const struct amdrt_attention_options *options);

// Queues PyTorch's conv2d. `x` is (batch, channels, rows, columns), `weight` is (filters, channels
// / groups, rows, columns), and `out` is (batch, filters, rows, columns). Strides give other
// orders in memory, such as NHWC. An output axis has (input + 2 * padding - dilation * (filter -
// 1) - 1) / stride + 1 elements.
amdrt_status amdrt_conv2d(amdrt_stream stream,
                          const struct amdrt_tensor *x,
                          const struct amdrt_tensor *weight,
                          const struct amdrt_tensor *out,
                          const struct amdrt_conv2d_options *options);

// Queues PyTorch's max_pool2d of (batch, channels, rows, columns). An output axis has
// (input + 2 * padding - window) / stride + 1 elements.
amdrt_status amdrt_max_pool2d(amdrt_stream stream,
                              const struct amdrt_tensor *x,
                              const struct amdrt_tensor *out,
                              const struct amdrt_pool2d_options *options);

// Queues PyTorch's avg_pool2d, with the shapes of amdrt_max_pool2d.
amdrt_status amdrt_avg_pool2d(amdrt_stream stream,
                              const struct amdrt_tensor *x,
                              const struct amdrt_tensor *out,
                              const struct amdrt_pool2d_options *options);

// Queues out = (x - mean) / sqrt(variance + epsilon) * weight + bias in each channel of
// (batch, channels, rows, columns). The four vectors are contiguous and AMDRT_F32.
amdrt_status amdrt_batch_norm(amdrt_stream stream,
                              const struct amdrt_tensor *x,
                              const struct amdrt_tensor *mean,
                              const struct amdrt_tensor *variance,
                              const struct amdrt_tensor *weight,
                              const struct amdrt_tensor *bias,
                              float epsilon,
                              const struct amdrt_tensor *out);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  // AMDRT_H
