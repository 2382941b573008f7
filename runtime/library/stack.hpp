#pragma once

#include "runtime/devices/device.hpp"
#include "runtime/library/table.hpp"

namespace tilesmith {

// A library with others laid over it, as one table. Their kernels are added, and their tuned shapes come
// first.
class Stack {
 public:
  // The first is the base, whose cost model counts. Of several targets it takes the best for a GPU of this
  // architecture, or with none the first. Throws TSM_BAD_LIBRARY.
  explicit Stack(const std::vector<Store>& stores, const std::string& architecture = {});

  const Table& table() const { return merged_; }
  const Target& target() const { return parts_.begin()->second.target; }
  const Parts& parts_of(int kernel) const { return std::prev(parts_.upper_bound(kernel))->second; }
  bool is_of_base(int kernel) const { return &parts_of(kernel) == &parts_.begin()->second; }

 private:
  std::map<int, Parts> parts_;  // by their first kernel
  Table merged_;
};

// The files that the table names, for a device to load.
Parts parts_of(const Store& store, const Table& table);

}  // namespace tilesmith
