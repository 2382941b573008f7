// The patterns that a CSR problem names.
#pragma once

#include <random>

#include "generator/config/csr_problem.hpp"
#include "tools/matrix/entries.hpp"

namespace tilesmith {

// Each is sorted and without duplicates, and its values are ones.
Entries left_pattern(const CsrProblem& problem, u64 seed);
Entries right_pattern(const CsrProblem& problem, const Entries& left, u64 seed);  // of SpGEMM

// With a quarter of the entries repeated, and out of order: within each row, or altogether.
Entries shuffled(const Entries& pattern, bool keeps_rows, std::mt19937_64& random);

}  // namespace tilesmith
