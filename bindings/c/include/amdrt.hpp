// amdrt for C++17: move-only owners, typed buffers and exceptions over amdrt.h, whose comments
// describe each call. An owner converts to its handle, so the C functions take it too:
//
//   amdrt::Tensor x = tokens.tensor({8, 64}), out = means.tensor({8});
//   amdrt::check(amdrt_mean(stream, x, 1, out));

#ifndef AMDRT_HPP
#define AMDRT_HPP

#if __cplusplus < 201703L
#error "amdrt.hpp needs C++17: pass -std=c++17, or include amdrt.h instead"
#endif

#include <amdrt.h>

#include <array>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace amdrt {

// What every failure throws.
class Error : public std::runtime_error {
public:
  Error(amdrt_status status, const char *message) : std::runtime_error(message), status_(status) {}
  amdrt_status status() const noexcept { return status_; }

private:
  amdrt_status status_;
};

// Throws this thread's last error unless `status` is AMDRT_OK.
inline void check(amdrt_status status) {
  if (status != AMDRT_OK) throw Error(status, amdrt_last_error());
}

namespace detail {

// Calls a function whose last parameter is its result.
template <class Result, class Function, class... Args>
Result result_of(Function function, const Args &...args) {
  Result result{};
  check(function(args..., &result));
  return result;
}

inline void require(bool condition, const char *message) {
  if (!condition) throw Error(AMDRT_ERROR_INVALID_ARGUMENT, message);
}

template <class T> std::size_t bytes_of(std::size_t count) {
  require(count < SIZE_MAX / sizeof(T), "amdrt: so many elements are more than any memory holds");
  return count * sizeof(T);
}

template <std::uint16_t (*Round)(float), float (*Widen)(std::uint16_t)> struct Float16 {
  std::uint16_t bits;
  Float16() = default;
  explicit Float16(float value) noexcept : bits(Round(value)) {}
  explicit operator float() const noexcept { return Widen(bits); }
};

} // namespace detail

// The host's forms of AMDRT_F16 and AMDRT_BF16, which convert explicitly to and from float.
using Half = detail::Float16<amdrt_f16_from_f32, amdrt_f16_to_f32>;
using BFloat16 = detail::Float16<amdrt_bf16_from_f32, amdrt_bf16_to_f32>;

// The amdrt_dtype of T.
template <class T> constexpr amdrt_dtype dtype_of() {
  using U = std::remove_cv_t<T>;
  static_assert(std::is_trivially_copyable_v<U>, "a device holds only trivially copyable types");
  if constexpr (std::is_same_v<U, float>) return AMDRT_F32;
  else if constexpr (std::is_same_v<U, double>) return AMDRT_F64;
  else if constexpr (std::is_same_v<U, Half>) return AMDRT_F16;
  else if constexpr (std::is_same_v<U, BFloat16>) return AMDRT_BF16;
  else if constexpr (std::is_same_v<U, std::complex<float>>) return AMDRT_COMPLEX_F32;
  else if constexpr (std::is_same_v<U, std::complex<double>>) return AMDRT_COMPLEX_F64;
  else if constexpr (std::is_integral_v<U> && sizeof(U) <= 8) {
    constexpr bool is_signed = std::is_signed_v<U>;
    return sizeof(U) == 1   ? (is_signed ? AMDRT_I8 : AMDRT_U8)
           : sizeof(U) == 2 ? (is_signed ? AMDRT_I16 : AMDRT_U16)
           : sizeof(U) == 4 ? (is_signed ? AMDRT_I32 : AMDRT_U32)
                            : (is_signed ? AMDRT_I64 : AMDRT_U64);
  } else return static_cast<amdrt_dtype>(AMDRT_STRUCT + sizeof(U));
}

// Owns one handle. It is null after a move or default construction.
template <class Handle, amdrt_status (*Destroy)(Handle)> class Owner {
public:
  Owner() noexcept = default;
  // Takes over a handle from the C interface, but not from another owner.
  template <class Raw, class = std::enable_if_t<std::is_same_v<Raw, Handle>>>
  explicit Owner(Raw handle) noexcept : handle_(handle) {}
  Owner(Owner &&other) noexcept : handle_(other.release()) {}
  Owner &operator=(Owner &&other) noexcept {
    Owner old(std::exchange(handle_, other.release()));
    return *this;
  }
  ~Owner() {
    if (handle_) Destroy(handle_);
  }

  Handle get() const noexcept { return handle_; }
  operator Handle() const noexcept { return handle_; }
  // Gives up the handle without destroying it.
  [[nodiscard]] Handle release() noexcept { return std::exchange(handle_, nullptr); }

private:
  Handle handle_ = nullptr;
};

// An amdrt_tensor that converts to a pointer to itself. It owns nothing.
class Tensor : public amdrt_tensor {
public:
  Tensor(const amdrt_tensor &tensor) noexcept : amdrt_tensor(tensor) {}
  operator const amdrt_tensor *() const & noexcept { return this; }
  // Give the tensor a name first: `options.bias = b.tensor({4})` would leave a dangling pointer.
  operator const amdrt_tensor *() const && = delete;

  // The same elements with two axes swapped.
  [[nodiscard]] Tensor transposed(std::uint32_t a, std::uint32_t b) const {
    detail::require(a < rank && b < rank && rank <= 8, "amdrt: the tensor has no such axis");
    Tensor result = *this;
    bool dense = true;
    for (std::uint32_t axis = 0; axis < rank; ++axis) dense = dense && strides[axis] == 0;
    for (std::size_t axis = rank, step = 1; dense && axis-- > 0; step *= shape[axis])
      result.strides[axis] = step;
    std::swap(result.shape[a], result.shape[b]);
    std::swap(result.strides[a], result.strides[b]);
    return result;
  }
};

// A range of a buffer. It owns nothing, and is only read if T is const.
template <class T> class Span {
public:
  // `size` elements from byte `offset` on.
  Span(amdrt_buffer buffer, std::size_t offset, std::size_t size)
      : buffer_(buffer), offset_(offset), bytes_(detail::bytes_of<T>(size)) {}
  template <class U, class = std::enable_if_t<std::is_same_v<const U, T>>>
  Span(const Span<U> &other) : Span(other.buffer(), other.offset(), other.size()) {}

  amdrt_buffer buffer() const noexcept { return buffer_; }
  std::size_t offset() const noexcept { return offset_; }
  std::size_t bytes() const noexcept { return bytes_; }
  std::size_t size() const noexcept { return bytes_ / sizeof(T); }

  Span slice(std::size_t first, std::size_t count) const {
    detail::require(first <= size() && count <= size() - first, "amdrt: the slice is out of range");
    return Span(buffer_, offset_ + first * sizeof(T), count);
  }

  // A tensor that starts at the first element and lies within the range. No strides mean no gaps.
  Tensor tensor(std::initializer_list<std::size_t> shape,
                std::initializer_list<std::size_t> strides = {}) const {
    detail::require(shape.size() <= 8, "amdrt: the tensor has too many axes");
    detail::require(strides.size() == 0 || strides.size() == shape.size(),
                    "amdrt: a tensor needs one stride for each axis");
    amdrt_tensor result{buffer_, offset_, dtype_of<T>(), 0, {}, {}};
    bool dense = true, empty = false;
    for (std::size_t length : shape) result.shape[result.rank++] = length, empty |= length == 0;
    for (std::size_t axis = 0; axis < strides.size(); ++axis)
      dense &= (result.strides[axis] = strides.begin()[axis]) == 0;
    std::size_t reach = 1;
    bool fits = size() > 0;
    for (std::size_t axis = result.rank; fits && !empty && axis-- > 0;) {
      std::size_t step = dense ? reach : result.strides[axis], steps = result.shape[axis] - 1;
      fits = step == 0 || steps <= (size() - reach) / step;
      reach += steps * step;
    }
    detail::require(fits || empty, "amdrt: the tensor is larger than its range");
    return result;
  }

private:
  amdrt_buffer buffer_;
  std::size_t offset_, bytes_;
};

// An array of T in a device's memory. Stream allocates them.
template <class T> class Buffer : public Owner<amdrt_buffer, amdrt_buffer_destroy> {
  static_assert(std::is_trivially_copyable_v<T>, "a device holds only trivially copyable types");

public:
  using Owner::Owner;

  std::size_t size() const {
    return get() ? detail::result_of<std::size_t>(amdrt_buffer_get_size, get()) / sizeof(T) : 0;
  }
  // The address on the device.
  T *data() const {
    return static_cast<T *>(detail::result_of<void *>(amdrt_buffer_get_pointer, get()));
  }

  Span<T> span() { return {get(), 0, size()}; }
  Span<const T> span() const { return {get(), 0, size()}; }
  Span<T> slice(std::size_t first, std::size_t count) { return span().slice(first, count); }
  Span<const T> slice(std::size_t first, std::size_t count) const {
    return span().slice(first, count);
  }
  Tensor tensor(std::initializer_list<std::size_t> shape,
                std::initializer_list<std::size_t> strides = {}) const {
    return span().tensor(shape, strides);
  }
};

namespace detail {

template <class T> Span<T> span_of(const Span<T> &span) { return span; }
template <class T> Span<T> span_of(Buffer<T> &buffer) { return buffer.span(); }
template <class T> Span<const T> span_of(const Buffer<T> &buffer) { return buffer.span(); }

template <class> struct Elements;
template <class T> struct Elements<Span<T>> {
  using Type = T;
};

// The element type of a Buffer or a Span, const if it is only read.
template <class Range>
using ElementOf = typename Elements<decltype(span_of(std::declval<Range &>()))>::Type;
template <class Range> using ValueOf = std::remove_const_t<ElementOf<Range>>;

template <class Range> Span<ValueOf<Range>> writable(Range &range) {
  static_assert(!std::is_const_v<ElementOf<Range>>, "this range is written, so cannot be const");
  return span_of(range);
}

template <class Range, class = void> inline constexpr bool is_range = false;
template <class Range> inline constexpr bool is_range<Range, std::void_t<ElementOf<Range>>> = true;

template <class T> amdrt_arg argument(T &value) {
  if constexpr (std::is_same_v<std::remove_const_t<T>, amdrt_arg>) {
    return value;
  } else if constexpr (std::is_null_pointer_v<T>) {
    return amdrt_arg_null();
  } else if constexpr (is_range<T>) {
    auto span = span_of(value);
    std::uint32_t kind = std::is_const_v<ElementOf<T>> ? AMDRT_ARG_IN : AMDRT_ARG_OUT;
    return {kind, dtype_of<ElementOf<T>>(), nullptr, span.buffer(), span.offset(), span.bytes()};
  } else {
    static_assert(!std::is_pointer_v<T>, "pass memory to a kernel as a Buffer or a Span");
    return amdrt_arg_value(std::addressof(value), dtype_of<T>());
  }
}

template <class... Args> std::array<amdrt_arg, sizeof...(Args)> arguments(Args &...args) {
  return {{argument(args)...}};
}

} // namespace detail

// Marks a Buffer or a Span as only read by a launch, so that other streams may read it meanwhile
// and other arguments may overlap it. One that is const needs no mark.
template <class Range> Span<const detail::ValueOf<Range>> in(Range &&range) {
  return detail::span_of(range);
}

// Enough blocks of `block_threads` threads for each of `items` to have a thread of its own.
inline amdrt_launch_config threads_for(std::size_t items, std::uint32_t block_threads = 256) {
  return amdrt_launch_config_linear(items, block_threads);
}

class Device : public Owner<amdrt_device, amdrt_device_destroy> {
public:
  using Owner::Owner;

  // Null is the default device.
  static Device open(const char *name = nullptr) {
    return Device(detail::result_of<amdrt_device>(amdrt_device_open, name));
  }
  static std::vector<Device> list() {
    std::vector<Device> devices(detail::result_of<std::size_t>(amdrt_device_count));
    for (std::size_t index = 0; index < devices.size(); ++index)
      devices[index] = Device(detail::result_of<amdrt_device>(amdrt_device_open_index, index));
    return devices;
  }

  amdrt_device_info info() const {
    return detail::result_of<amdrt_device_info>(amdrt_device_get_info, get());
  }
  void synchronize() const { check(amdrt_device_synchronize(get())); }
  void trim() const { check(amdrt_device_trim(get())); }
};

class Pool : public Owner<amdrt_pool, amdrt_pool_destroy> {
public:
  using Owner::Owner;
  explicit Pool(amdrt_device device)
      : Owner(detail::result_of<amdrt_pool>(amdrt_pool_create, device)) {}

  amdrt_pool_stats stats() const {
    return detail::result_of<amdrt_pool_stats>(amdrt_pool_get_stats, get());
  }
  void set_limit(std::size_t bytes) const { check(amdrt_pool_set_limit(get(), bytes)); }
  void trim() const { check(amdrt_pool_trim(get())); }
};

class Event : public Owner<amdrt_event, amdrt_event_destroy> {
public:
  using Owner::Owner;

  void synchronize() const { check(amdrt_event_synchronize(get())); }
  bool is_complete() const {
    return detail::result_of<std::uint32_t>(amdrt_event_is_complete, get()) != 0;
  }
  double seconds_since(amdrt_event start) const {
    return detail::result_of<double>(amdrt_event_elapsed_seconds, start, get());
  }
};

using Kernel = Owner<amdrt_kernel, amdrt_kernel_destroy>;
using Pinned = Owner<amdrt_pinned, amdrt_pinned_destroy>;

class Module : public Owner<amdrt_module, amdrt_module_destroy> {
public:
  using Owner::Owner;

  static Module compile(amdrt_device device, const std::string &name, const std::string &source,
                        const amdrt_compile_options &options = {}) {
    return Module(detail::result_of<amdrt_module>(amdrt_module_compile, device, name.c_str(),
                                                  source.c_str(), &options));
  }
  static Module compile_file(amdrt_device device, const std::string &path,
                             const amdrt_compile_options &options = {}) {
    return Module(
        detail::result_of<amdrt_module>(amdrt_module_compile_file, device, path.c_str(), &options));
  }
  static Module load_file(amdrt_device device, const std::string &path) {
    return Module(detail::result_of<amdrt_module>(amdrt_module_load_file, device, path.c_str()));
  }

  Kernel kernel(const std::string &name) const {
    return Kernel(detail::result_of<amdrt_kernel>(amdrt_kernel_open, get(), name.c_str()));
  }
  template <class T> Buffer<T> global(const std::string &name) const {
    return Buffer<T>(
        detail::result_of<amdrt_buffer>(amdrt_buffer_open_global, get(), name.c_str()));
  }
};

class Graph : public Owner<amdrt_graph, amdrt_graph_destroy> {
public:
  using Owner::Owner;

  // Takes its arguments as Stream::launch does.
  template <class... Args>
  void update(amdrt_kernel kernel, std::size_t nth, const amdrt_launch_config &config,
              Args &&...args) const {
    auto list = detail::arguments(args...);
    check(amdrt_graph_update(get(), kernel, nth, config, list.data(), list.size()));
  }
};

// A parameter of the type Range, From or To takes a Buffer or a Span.
class Stream : public Owner<amdrt_stream, amdrt_stream_destroy> {
public:
  using Owner::Owner;
  explicit Stream(amdrt_device device, const amdrt_stream_options &options = {})
      : Owner(detail::result_of<amdrt_stream>(amdrt_stream_create, device, &options)) {}

  template <class T> Buffer<T> zeros(std::size_t size) const {
    return Buffer<T>(
        detail::result_of<amdrt_buffer>(amdrt_buffer_create, get(), detail::bytes_of<T>(size)));
  }
  template <class T> Buffer<T> upload(const T *data, std::size_t size) const {
    return Buffer<T>(detail::result_of<amdrt_buffer>(amdrt_buffer_create_from, get(), data,
                                                     detail::bytes_of<T>(size)));
  }
  template <class T> Buffer<T> upload(const std::vector<T> &data) const {
    return upload(data.data(), data.size());
  }
  template <class Range> std::vector<detail::ValueOf<Range>> download(Range &&range) const {
    auto from = detail::span_of(range);
    std::vector<detail::ValueOf<Range>> data(from.size());
    check(amdrt_download(get(), data.data(), from.buffer(), from.offset(), from.bytes()));
    return data;
  }

  template <class To> void copy(To &&range, const std::vector<detail::ValueOf<To>> &from) const {
    auto to = detail::writable(range);
    detail::require(to.size() == from.size(), "amdrt: the two sides of a copy differ in size");
    check(amdrt_upload(get(), to.buffer(), to.offset(), from.data(), to.bytes()));
  }
  template <class To, class From, class = detail::ElementOf<From>>
  void copy(To &&range, From &&source) const {
    auto to = detail::writable(range);
    Span<const detail::ValueOf<To>> from = detail::span_of(source);
    detail::require(to.size() == from.size(), "amdrt: the two sides of a copy differ in size");
    check(amdrt_copy(get(), to.buffer(), to.offset(), from.buffer(), from.offset(), to.bytes()));
  }
  template <class To> void fill(To &&range, const detail::ValueOf<To> &value) const {
    auto to = detail::writable(range);
    check(amdrt_fill(get(), to.buffer(), to.offset(), to.bytes(), &value, sizeof value));
  }

  // Each argument is a Buffer or a Span (see `in`), nullptr, an amdrt_arg, or a value of the
  // parameter's own type: 3u for an unsigned, 2.0f for a float.
  template <class... Args>
  void launch(amdrt_kernel kernel, const amdrt_launch_config &config, Args &&...args) const {
    auto list = detail::arguments(args...);
    check(amdrt_launch(get(), kernel, config, list.data(), list.size()));
  }

  // Records what `record()` queues on this stream. If it throws, the capture is discarded.
  template <class Record> Graph capture(Record &&record) const {
    check(amdrt_capture_begin(get()));
    try {
      record();
    } catch (...) {
      amdrt_capture_cancel(get());
      throw;
    }
    return Graph(detail::result_of<amdrt_graph>(amdrt_capture_end, get()));
  }
  void replay(amdrt_graph graph) const { check(amdrt_graph_replay(get(), graph)); }

  Event record() const { return Event(detail::result_of<amdrt_event>(amdrt_event_record, get())); }
  void wait(amdrt_event event) const { check(amdrt_stream_wait(get(), event)); }
  Stream fork() const { return Stream(detail::result_of<amdrt_stream>(amdrt_stream_fork, get())); }
  void join(amdrt_stream other) const { check(amdrt_stream_join(get(), other)); }
  void synchronize() const { check(amdrt_stream_synchronize(get())); }
  void *native() const { return detail::result_of<void *>(amdrt_stream_get_native, get()); }
};

// A plan for signals of T: float, double, or a std::complex of either.
template <class T> class Fft : public Owner<amdrt_fft, amdrt_fft_destroy> {
public:
  using Bin = std::complex<decltype(std::real(T()))>;

  using Owner::Owner;
  Fft(amdrt_device device, const std::vector<std::size_t> &shape, std::size_t batch = 1,
      const amdrt_fft_options &options = {})
      : Owner(detail::result_of<amdrt_fft>(amdrt_fft_create, device, dtype_of<T>(), shape.data(),
                                           shape.size(), batch, &options)) {}

  std::size_t signal_size() const {
    return detail::result_of<std::size_t>(amdrt_fft_get_signal_bytes, get()) / sizeof(T);
  }
  std::size_t spectrum_size() const {
    return detail::result_of<std::size_t>(amdrt_fft_get_spectrum_bytes, get()) / sizeof(Bin);
  }

  template <class From, class To>
  void forward(amdrt_stream stream, From &&signal, To &&spectrum) const {
    Span<const T> from = detail::span_of(signal);
    Span<Bin> to = detail::writable(spectrum);
    check_sizes(from.size(), to.size());
    check(amdrt_fft_forward(stream, get(), from.buffer(), from.offset(), to.buffer(), to.offset()));
  }
  template <class From, class To>
  void inverse(amdrt_stream stream, From &&spectrum, To &&signal) const {
    Span<const Bin> from = detail::span_of(spectrum);
    Span<T> to = detail::writable(signal);
    check_sizes(to.size(), from.size());
    check(amdrt_fft_inverse(stream, get(), from.buffer(), from.offset(), to.buffer(), to.offset()));
  }

private:
  void check_sizes(std::size_t signal, std::size_t spectrum) const {
    detail::require(signal >= signal_size() && spectrum >= spectrum_size(),
                    "amdrt: a range is shorter than the transform");
  }
};

class Rope : public Owner<amdrt_rope, amdrt_rope_destroy> {
public:
  using Owner::Owner;
  Rope(amdrt_stream stream, std::uint32_t pairing, std::size_t size, double base = 10000)
      : Owner(detail::result_of<amdrt_rope>(amdrt_rope_create, stream, pairing, size, base)) {}

  void apply(amdrt_stream stream, const Tensor &x, const amdrt_position &position,
             const Tensor &out) const {
    check(amdrt_rope_apply(stream, get(), x, &position, out));
  }
};

// The commonest operators. The others are `check(amdrt_NAME(...))`.

inline void gemm(amdrt_stream stream, double alpha, const Tensor &a, const Tensor &b, double beta,
                 const Tensor &c, const amdrt_gemm_options &options = {}) {
  check(amdrt_gemm(stream, alpha, a, b, beta, c, &options));
}
inline void activate(amdrt_stream stream, const Tensor &x, std::uint32_t activation,
                     const Tensor &out) {
  check(amdrt_activate(stream, x, activation, out));
}
inline void combine(amdrt_stream stream, const Tensor &a, std::uint32_t arithmetic, const Tensor &b,
                    std::uint32_t activation, const Tensor &out) {
  check(amdrt_combine(stream, a, arithmetic, b, activation, out));
}
inline void convert(amdrt_stream stream, const Tensor &x, const Tensor &out) {
  check(amdrt_convert(stream, x, out));
}
inline void softmax(amdrt_stream stream, const Tensor &x, const Tensor &out) {
  check(amdrt_softmax(stream, x, out));
}
inline void norm(amdrt_stream stream, const Tensor &x, const Tensor &out,
                 const amdrt_norm_options &options = {}) {
  check(amdrt_norm(stream, x, out, &options));
}
inline void linear(amdrt_stream stream, const Tensor &x, const Tensor &weight, const Tensor &out,
                   const amdrt_linear_options &options = {}) {
  check(amdrt_linear(stream, x, weight, out, &options));
}
inline void embedding(amdrt_stream stream, const Tensor &ids, const Tensor &table,
                      const Tensor &out) {
  check(amdrt_embedding(stream, ids, table, out));
}
inline void attention(amdrt_stream stream, const Tensor &q, const Tensor &k, const Tensor &v,
                      const Tensor &out, const amdrt_attention_options &options = {}) {
  check(amdrt_attention(stream, q, k, v, out, &options));
}
inline void conv2d(amdrt_stream stream, const Tensor &x, const Tensor &weight, const Tensor &out,
                   const amdrt_conv2d_options &options = {}) {
  check(amdrt_conv2d(stream, x, weight, out, &options));
}
inline void max_pool2d(amdrt_stream stream, const Tensor &x, const Tensor &out,
                       const amdrt_pool2d_options &options = {}) {
  check(amdrt_max_pool2d(stream, x, out, &options));
}
inline void avg_pool2d(amdrt_stream stream, const Tensor &x, const Tensor &out,
                       const amdrt_pool2d_options &options = {}) {
  check(amdrt_avg_pool2d(stream, x, out, &options));
}

} // namespace amdrt

#endif // AMDRT_HPP
