#include "runtime/core/stack.hpp"

#include <algorithm>

#include "runtime/core/error.hpp"

namespace tilesmith {

Stack::Stack(const std::vector<std::filesystem::path>& folders) {
  for (const std::filesystem::path& folder : folders) {
    Table table = read_table(folder);
    const int first = static_cast<int>(merged_.kernels.size());
    layers_.push_back(
        {std::filesystem::absolute(folder), {table.target, table.include_folder, table.headers}, first});
    if (layers_.size() == 1) {
      merged_ = std::move(table);
      continue;
    }
    if (table.target != merged_.target) {
      throw Error(TSM_BAD_LIBRARY, folder.string() + " is for " + table.target +
                                       ", but lies over a library for " + merged_.target);
    }
    std::ranges::move(table.kernels, std::back_inserter(merged_.kernels));
    for (const Solution& solution : table.solutions) merged_.solutions.emplace_back(solution).kernel += first;
    for (const TunedShape& tuned : table.tuned) merged_.tuned.emplace_back(tuned).solution.kernel += first;
  }
}

const Stack::Layer& Stack::layer_of(int kernel) const {
  return *(std::ranges::upper_bound(layers_, kernel, {}, &Layer::first_kernel) - 1);
}

}  // namespace tilesmith
