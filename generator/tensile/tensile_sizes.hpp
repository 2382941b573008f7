#pragma once

#include "generator/config/block_builder.hpp"

namespace tilesmith {

// Reads Tensile's ProblemSizes, Exact and Range. `common` holds the axes that all sizes share.
std::vector<SizeEntry> read_tensile_sizes(const Node& sizes, bool batched, const Grid<Problem>& common);

// `problem` with the sizes, and perhaps the leading dimensions, of a list as Exact takes it.
Problem read_exact_size(const Node& exact, bool batched, const Problem& problem);

// [v], [lo, hi], [lo, step, hi] or [lo, step, growth, hi]
std::vector<i64> range_values(const Node& range, i64 least);

}  // namespace tilesmith
