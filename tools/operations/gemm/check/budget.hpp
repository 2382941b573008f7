// Keeps a sweep within what the device can do in fair time.
#pragma once

#include "generator/families/cases.hpp"
#include "tools/interface/checker.hpp"

namespace tilesmith {

// Multiply-adds; a K too short to matter still costs its output.
double work_of(const Shape& shape);

// The case at a size within `most_work`, with the same kernel and the same remainders by its tile.
std::optional<Case> smaller_case(const Case& each, double most_work, const Target& target);

// Cases for about `seconds`: first to cross as many pairs of features as the whole grid does, then at random.
Sample sample_cases(const std::vector<Case>& cases, bool on_emulator, int jobs, double seconds, u64 seed);

// `most` cases of every kernel, at random, but those with nothing to multiply last.
std::vector<bool> sample_each_kernel(const std::vector<Case>& cases, int most, u64 seed);

// By one of those two.
Sample sample_of(const std::vector<Case>& cases, const SampleOptions& options);

}  // namespace tilesmith
