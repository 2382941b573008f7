#pragma once

#include "generator/config/contraction_keys.hpp"

namespace tilesmith {

// Nothing unless one of the KEY=VALUE words has the key Einsum.
std::optional<ContractionProblem> contraction_in_words(const std::vector<std::string>& words);

// Prints its copies and its products.
void explain_steps(const ContractionProblem& problem);

}  // namespace tilesmith
