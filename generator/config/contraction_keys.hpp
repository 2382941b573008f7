#pragma once

#include "generator/config/contraction_problem.hpp"

namespace tilesmith {

template <>
const std::vector<Key<ContractionProblem>>& keys_of<ContractionProblem>();

bool is_index_name(std::string_view name);  // one letter

// The key that such a name is.
Key<ContractionProblem> extent_key(char index);

}  // namespace tilesmith
