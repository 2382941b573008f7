#pragma once

#include "runtime/devices/gpu.hpp"
#include "tools/harness/buffer.hpp"

namespace tilesmith {

// Always from the program's own templates, so that a user's copy cannot change how kernels are timed.
std::string compile_spacer(const Target& target);

// A tiny ordinary kernel that follows each timed call. In a program a product follows somebody else's kernel,
// so a gain that needs two of ours in a row must not count.
class Spacer {
 public:
  explicit Spacer(Gpu& gpu);

  const Gpu& gpu() const { return gpu_; }
  void launch(Stream stream) const;

 private:
  const Gpu& gpu_;
  std::unique_ptr<LoadedKernel> kernel_;
  Buffer floats_;
};

}  // namespace tilesmith
