#pragma once

#include "runtime/library/library.hpp"

namespace tilesmith {

// Launches kernels on a stream, within a cap on the blocks that run at once.
class Enqueue {
 public:
  // Under a cap, launches do not overlap, or two would hold twice the multiprocessors.
  Enqueue(Library& library, int most_blocks, bool dependent_launch, Stream stream)
      : library_(library),
        most_blocks_(most_blocks < library.device().info().multiprocessors ? most_blocks : uncapped),
        dependent_launch_(dependent_launch && most_blocks_ == uncapped),
        stream_(stream) {}
  Enqueue(Library& library, Stream stream) : Enqueue(library, uncapped, true, stream) {}

  // What the launches may touch. Only the emulator looks.
  bool checks_memory() const { return library_.device().info().is_emulator(); }
  void allow(const Region& region) {
    if (checks_memory() && region.address != 0) regions_.push_back(region);
  }
  void allow(const char* name, const Matrix& matrix, bool writable) {
    allow(matrix.region(name, writable), matrix);
  }

  // The same in each of the matrix's batches, if they lie behind pointers.
  void allow(Region region, const Matrix& matrix) {
    if (!checks_memory() || matrix.pointers == 0 || region.bytes == 0) return allow(region);
    allow({"an array of pointers", matrix.pointers, matrix.batch * sizeof(u64), false, matrix.is_constant});
    const u64 offset = region.address;
    for (const u64 start : std::span(static_cast<const u64*>(pointer_to(matrix.pointers)), matrix.batch)) {
      region.address = start + offset;
      allow(region);
    }
  }

  // How many of the `wanted` ones clusters() launches.
  int cluster_count(int kernel, i64 wanted, i64 waves = 1) const {
    const int size = library_.table().kernels[kernel].cluster_size();
    return static_cast<int>(
        std::min<i64>({wanted, waves * library_.loaded(kernel).resident_clusters(), most_blocks_ / size}));
  }

  // As many of the kernel's clusters as run at once, and at most `wanted`. Kernels stride over their work.
  template <class... Arguments>
  void clusters(int kernel, i64 wanted, const Arguments&... arguments) const {
    launch(kernel, wanted, 1, arguments...);
  }

  // The same in many waves, so that the GPU evens out the blocks' work. The emulator keeps to one, and so
  // tries the strides.
  template <class... Arguments>
  void waves(int kernel, i64 wanted, const Arguments&... arguments) const {
    launch(kernel, wanted, library_.device().info().is_emulator() ? 1 : 64, arguments...);
  }

  // A helper that takes one of `items` a thread.
  template <class... Arguments>
  void over(int kernel, i64 items, const Arguments&... arguments) const {
    clusters(kernel, ceil_div<i64>(items, library_.table().kernels[kernel].threads), arguments...);
  }

 private:
  static constexpr int uncapped = std::numeric_limits<int>::max();

  template <class... Arguments>
  void launch(int kernel, i64 wanted, i64 waves, const Arguments&... arguments) const {
    const int blocks = cluster_count(kernel, wanted, waves) * library_.table().kernels[kernel].cluster_size();
    const std::array<const void*, sizeof...(Arguments)> pointers{&arguments...};
    if (blocks > 0) library_.loaded(kernel).launch({blocks, pointers, regions_, dependent_launch_}, stream_);
  }

  Library& library_;
  int most_blocks_;
  bool dependent_launch_;
  Stream stream_;
  std::vector<Region> regions_;
};

}  // namespace tilesmith
