#include <amdrt.hpp>
#include <iostream>

int main() try {
  amdrt::Device device = amdrt::Device::open();
  amdrt::Stream stream(device);
  amdrt::Module module = amdrt::Module::compile(device, "shift.hip", R"(
      __global__ void shift(float* x, float by) { x[threadIdx.x] += by; })");
  amdrt::Kernel shift = module.kernel("shift");

  amdrt::Buffer<float> data = stream.upload<float>({1, 2, 3, 4, 5, 6});
  amdrt::Buffer<float> out = stream.zeros<float>(4);
  amdrt::Graph graph = stream.capture([&] {
    amdrt::Tensor a = data.tensor({2, 3});
    amdrt::gemm(stream, 1, a, a.transposed(0, 1), 0, out.tensor({2, 2}));
    stream.launch(shift, amdrt::threads_for(4, 4), out, 0.5f);
  });
  stream.replay(graph);

  std::vector<float> c = stream.download(out);
  std::cout << c[0] << ' ' << c[1] << ' ' << c[2] << ' ' << c[3] << '\n';
} catch (const amdrt::Error &error) {
  std::cerr << error.what() << '\n';
  return 1;
}
