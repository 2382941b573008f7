// The values of a shape list's column `epilogue`.
#pragma once

#include "generator/config/problem.hpp"

namespace tilesmith {

struct NamedEpilogue {
  std::string name;  // empty for none
  VectorUse bias = VectorUse::none;
  tsm::Activation activation = tsm::Activation::none;
  bool accumulates = false;
  std::optional<DataType> output;
  ScaleUse scales = ScaleUse::none;

  // The problem must have its input type already, since the bias takes D's.
  void apply_to(Problem& problem) const;
};

// In any letter case. Throws BadValue, with the legal values.
NamedEpilogue parse_epilogue(std::string_view text);

}  // namespace tilesmith
