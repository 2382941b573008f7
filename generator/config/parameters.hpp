#pragma once

#include "runtime/core/types.hpp"

namespace tilesmith {

// How a product is computed. parameter_keys() says what each field means; an empty one is left to tilesmith.
struct Parameters {
  std::optional<Family> family;
  std::optional<Extent> tile;
  std::optional<int> depth;
  std::optional<int> stages;
  std::optional<Extent> cluster;
  std::optional<bool> swapped;
  std::optional<int> splits;
  std::optional<int> band;

  auto operator<=>(const Parameters&) const = default;
};

}  // namespace tilesmith
