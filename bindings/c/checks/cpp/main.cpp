// Checks amdrt.hpp on the default device.
#include <amdrt.hpp>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace {

#define EXPECT(...) expect(__VA_ARGS__, #__VA_ARGS__, __LINE__)
#define THROWS(status, ...) EXPECT(thrown([&] { (void)(__VA_ARGS__); }) == AMDRT_ERROR_##status)

void expect(bool condition, const char *text, int line) {
  if (condition) return;
  std::fprintf(stderr, "main.cpp:%d: expected %s\nlast error: %s\n", line, text,
               amdrt_last_error());
  std::_Exit(1);
}

template <class Work> amdrt_status thrown(Work work) {
  try {
    work();
  } catch (const amdrt::Error &error) {
    return std::strncmp(error.what(), "amdrt", 5) == 0 ? error.status() : -1;
  }
  return AMDRT_OK;
}

template <class... Owners>
constexpr bool move_only =
    ((!std::is_copy_constructible_v<Owners> && !std::is_copy_assignable_v<Owners> &&
      std::is_nothrow_move_constructible_v<Owners> && std::is_nothrow_move_assignable_v<Owners>) &&
     ...);
static_assert(move_only<amdrt::Device, amdrt::Pool, amdrt::Stream, amdrt::Event, amdrt::Buffer<int>,
                        amdrt::Pinned, amdrt::Module, amdrt::Kernel, amdrt::Graph,
                        amdrt::Fft<float>, amdrt::Rope>);
static_assert(!std::is_constructible_v<amdrt::Buffer<int>, amdrt::Buffer<float>>);
static_assert(!std::is_constructible_v<amdrt::Buffer<int>, amdrt::Buffer<int> &>);
static_assert(!std::is_convertible_v<amdrt::Span<const int>, amdrt::Span<int>>);
// An option that pointed to a temporary tensor would dangle.
static_assert(std::is_assignable_v<const amdrt_tensor *&, amdrt::Tensor &>);
static_assert(!std::is_assignable_v<const amdrt_tensor *&, amdrt::Tensor>);

using Floats = std::vector<float>;

// Constructed before the library starts, and so destroyed after its exit handlers.
struct LastWords {
  std::string device;
  ~LastWords() {
    THROWS(INVALID_HANDLE, amdrt::Stream().synchronize());
    EXPECT(amdrt_handle_count() == 0);
    std::printf("C++: passed on %s\n", device.c_str());
  }
} last_words;
amdrt::Device device;
amdrt::Stream stream;
amdrt::Buffer<int> in_use_at_exit;

void ownership() {
  std::size_t before = amdrt_handle_count();
  amdrt::Buffer<float> a = stream.upload(Floats{1, 2}), b = std::move(a);
  EXPECT(!a && a.size() == 0 && b.size() == 2 && b.data() != nullptr);
  THROWS(INVALID_HANDLE, stream.download(a));
  a = stream.zeros<float>(3);
  a = std::move(b);
  amdrt::Buffer<float> &same = a;
  a = std::move(same);
  EXPECT(amdrt_handle_count() == before + 1 && stream.download(a) == Floats{1, 2});
  amdrt::Buffer<float> adopted(a.release());
  EXPECT(!a && adopted.size() == 2);

  std::vector<amdrt::Device> devices = amdrt::Device::list();
  EXPECT(devices.back().info().backend == AMDRT_DEVICE_CPU);
  amdrt::Pool pool(device);
  pool.set_limit(4096);
  amdrt_stream_options options{};
  options.pool = pool;
  THROWS(OUT_OF_MEMORY, amdrt::Stream(device, options).zeros<float>(4096));
  EXPECT(pool.stats().limit_bytes == 4096);
  THROWS(INVALID_ARGUMENT, stream.zeros<double>(SIZE_MAX / 8 + 2));
}

void ranges() {
  amdrt::Buffer<float> x = stream.zeros<float>(6);
  amdrt::Event start = stream.record();
  amdrt::Stream other = stream.fork();
  other.fill(x, 9);
  stream.copy(x.slice(1, 2), {1, 2});
  other.copy(x.slice(4, 2), x.slice(1, 2));
  stream.join(other);
  EXPECT(stream.record().seconds_since(start) >= 0 && start.is_complete());
  EXPECT(stream.download(x) == Floats{9, 1, 2, 9, 1, 2});
  EXPECT(stream.download(std::as_const(x).slice(2, 4).slice(1, 2)) == Floats{9, 1});
  EXPECT(stream.download(x.slice(6, 0)).empty());
  THROWS(INVALID_ARGUMENT, x.slice(5, 2));
  THROWS(INVALID_ARGUMENT, x.slice(1, SIZE_MAX));
  THROWS(INVALID_ARGUMENT, stream.copy(x, {1}));
  THROWS(OVERLAP, stream.copy(x, x));
  THROWS(INVALID_ARGUMENT, x.slice(0, 5).tensor({2, 3}));
  THROWS(INVALID_ARGUMENT, x.slice(0, 5).tensor({2, 2}, {4, 1}));
  THROWS(INVALID_ARGUMENT, x.tensor({2, SIZE_MAX / 2 + 2}));
}

struct Point {
  float x, y, z;
};

void kernels() {
  const char *defines[] = {"BLOCK=128", nullptr}, *instances[] = {"axpy<float>", nullptr};
  amdrt_compile_options options{};
  options.defines = defines, options.instances = instances;
  amdrt::Module module = amdrt::Module::compile_file(device, "kernels.hip", options);
  amdrt::Kernel axpy = module.kernel("axpy<float>");
  const amdrt_launch_config two = amdrt::threads_for(2);

  const amdrt::Buffer<float> x = stream.upload(Floats{1, 2});
  amdrt::Buffer<float> y = stream.zeros<float>(4);
  stream.launch(axpy, two, 2u, 3.0f, x, y);
  stream.launch(axpy, two, 2u, 2.0f, amdrt::in(y.slice(0, 2)), y.slice(2, 2));
  THROWS(SIGNATURE_MISMATCH, stream.launch(axpy, two, 2u, 3.0, x, y));
  THROWS(SIGNATURE_MISMATCH, stream.launch(axpy, two, 2u, 3.0f, y, x));
  THROWS(SIGNATURE_MISMATCH, stream.launch(axpy, two));
  EXPECT(stream.download(y) == Floats{3, 6, 6, 12});

  THROWS(CAPTURE, stream.capture([&] { stream.download(y); }));
  amdrt::Graph graph = stream.capture([&] { stream.launch(axpy, two, 2u, 10.0f, x, y); });
  stream.replay(graph);
  graph.update(axpy, 0, two, 2u, 100.0f, x, y.slice(2, 2));
  stream.replay(graph);
  EXPECT(stream.download(y) == Floats{13, 26, 106, 212});
  EXPECT(stream.download(module.global<unsigned>("launches"))[0] == 4);

  amdrt::Buffer<Point> points = stream.upload<Point>({{1, 2, 3}});
  stream.launch(module.kernel("shift"), amdrt::threads_for(1, 1), points, Point{10, 20, 30},
                nullptr);
  Point moved = stream.download(points)[0];
  EXPECT(moved.x == 11 && moved.y == 22 && moved.z == 33);
}

void transforms() {
  const Floats samples = {1, 2, 3, 4, 0, -1, 5, 2};
  amdrt::Fft<float> fft(device, {8});
  amdrt::Buffer<float> signal = stream.upload(samples);
  auto spectrum = stream.zeros<std::complex<float>>(fft.spectrum_size());
  THROWS(INVALID_ARGUMENT, fft.forward(stream, signal.slice(0, 7), spectrum));
  fft.forward(stream, signal, spectrum);
  stream.fill(signal, 0);
  fft.inverse(stream, spectrum, signal);
  auto bins = stream.download(spectrum);
  EXPECT(bins.size() == 5);
  for (unsigned k = 0; k < 5; ++k) {
    for (unsigned t = 0; t < 8; ++t)
      bins[k] -= samples[t] * std::polar(1.0f, -std::atan(1.0f) * float(k * t));
    EXPECT(std::abs(bins[k]) < 1e-4f);
  }
  Floats back = stream.download(signal);
  for (unsigned t = 0; t < 8; ++t) EXPECT(std::abs(back[t] - samples[t]) < 1e-5f);
}

template <class T> amdrt::Buffer<T> upload(const Floats &values) {
  return stream.upload(std::vector<T>(values.begin(), values.end()));
}

template <class T> bool near(const amdrt::Buffer<T> &buffer, const Floats &expected) {
  std::vector<T> got = stream.download(buffer);
  return std::equal(got.begin(), got.end(), expected.begin(), expected.end(), [](T a, float b) {
    return std::abs(float(a) - b) <= 0.01f * (1 + std::abs(b));
  });
}

// Each wrapper, on numbers that are small enough to follow.
template <class T> void operators() {
  amdrt::Buffer<T> x = upload<T>({1, 2, 3, 5}), y = upload<T>({0, 1, -1, 2}),
                   out = stream.zeros<T>(4);
  amdrt::Tensor a = x.tensor({2, 2}), b = y.tensor({2, 2}), c = out.tensor({2, 2});
  amdrt::gemm(stream, 2, a.transposed(0, 1), b, 0, c);
  EXPECT(near(out, {-6, 14, -10, 24}));
  amdrt::linear(stream, a, b, c);
  EXPECT(near(out, {2, 3, 5, 7}));
  amdrt::combine(stream, a, AMDRT_SUBTRACT, b, AMDRT_TANH, c);
  EXPECT(near(out, {std::tanh(1.f), std::tanh(1.f), std::tanh(4.f), std::tanh(3.f)}));
  amdrt::activate(stream, b, AMDRT_RELU, c);
  EXPECT(near(out, {0, 1, 0, 2}));
  amdrt::convert(stream, a.transposed(0, 1), c);
  EXPECT(near(out, {1, 3, 2, 5}));
  amdrt::norm(stream, a, c);
  EXPECT(near(out, {-1, 1, -1, 1}));
  const float p = 1 / (1 + std::exp(1.f)), q = 1 / (1 + std::exp(2.f));
  amdrt::softmax(stream, a, c);
  EXPECT(near(out, {p, 1 - p, q, 1 - q}));
  amdrt::embedding(stream, stream.upload<std::uint32_t>({1, 0}).tensor({2}), a, c);
  EXPECT(near(out, {3, 5, 1, 2}));

  amdrt::Tensor tokens = x.tensor({1, 2, 1, 2}), mixed = out.tensor({1, 2, 1, 2});
  amdrt::Rope(stream, AMDRT_PAIR_HALVES, 2).apply(stream, tokens, {}, mixed);
  EXPECT(near(
      out, {1, 2, 3 * std::cos(1.f) - 5 * std::sin(1.f), 3 * std::sin(1.f) + 5 * std::cos(1.f)}));
  amdrt_attention_options causal{};
  causal.causal = 1;
  amdrt::attention(stream, y.tensor({1, 2, 1, 2}), stream.zeros<T>(4).tensor({1, 2, 1, 2}), tokens,
                   mixed, causal);
  EXPECT(near(out, {1, 2, 2, 3.5}));

  amdrt::Tensor image = x.tensor({1, 1, 2, 2});
  amdrt::conv2d(stream, image, y.tensor({1, 1, 2, 2}), out.tensor({1, 1, 1, 1}));
  amdrt::max_pool2d(stream, image, out.slice(1, 1).tensor({1, 1, 1, 1}));
  amdrt::avg_pool2d(stream, image, out.slice(2, 1).tensor({1, 1, 1, 1}));
  amdrt::Tensor row = y.tensor({4}), scalar = out.slice(3, 1).tensor({});
  amdrt::check(amdrt_mean(stream, row, 0, scalar));
  EXPECT(near(out, {9, 5, 2.75, 0.5}));
}

} // namespace

int main() {
  EXPECT(std::string(PACKAGE_VERSION) == amdrt_version_string());
  device = amdrt::Device::open();
  stream = amdrt::Stream(device);
  const amdrt_device_info info = device.info();
  const char *asked = std::getenv("AMDRT_DEVICE");
  EXPECT(asked && std::strncmp(info.id, asked, std::strlen(asked)) == 0);
  last_words.device = std::string(info.id) + " (" + info.target + ")";

  ownership();
  ranges();
  kernels();
  transforms();
  operators<amdrt::Half>();
  // The wrappers are the same for every type, and a GPU compiles kernels for each.
  if (info.backend == AMDRT_DEVICE_CPU) operators<float>(), operators<amdrt::BFloat16>();
  in_use_at_exit = stream.zeros<int>(1 << 16);
  // The simulated chip decodes with ROCm's LLVM, which the exit tears down.
  if (std::getenv("AMDRT_SIM_GFX")) stream.synchronize();
}
