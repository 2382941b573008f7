#pragma once

#include "runtime/core/table.hpp"

namespace tilesmith {

// A library with others laid over it, as one table. Their kernels are added, and their tuned shapes come
// first.
class Stack {
 public:
  // The first is the base, whose cost model counts. Throws TSM_BAD_LIBRARY.
  explicit Stack(const std::vector<std::filesystem::path>& folders);

  const Table& table() const { return merged_; }

  struct Layer {
    std::filesystem::path folder;
    Table headers;  // only those
    int first_kernel;
  };
  const Layer& layer_of(int kernel) const;

 private:
  std::vector<Layer> layers_;
  Table merged_;
};

}  // namespace tilesmith
