#pragma once

#include <string>
#include <string_view>

namespace tilesmith {

struct Target {
  std::string name;
  int multiprocessors;  // of its usual GPU, for choosing defaults
  int shared_bytes;     // at most, for one block
};

constexpr std::string_view default_target = "sm_90a";

// Throws, naming the targets that exist.
Target find_target(std::string_view name);

}  // namespace tilesmith
