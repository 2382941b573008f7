#pragma once

#include "generator/config/candidates.hpp"
#include "generator/config/config.hpp"

namespace tilesmith {

// The problems of one entry in a list of sizes.
struct SizeEntry {
  Place place;
  Grid<Problem> grid;
};

// Sizes up the block, and only then expands it, checks each problem and adds it to the config. A block of
// Tensile's loses only those of its problems that are not supported.
void add_block(Config& config, const Place& place, const std::vector<SizeEntry>& entries,
               const Place& candidates_place, const CandidateGrid& candidates);

struct ContractionEntry {
  Place place;
  double count;
  std::function<std::vector<ContractionProblem>()> expand;  // may throw BadValue
};

void add_block(Config& config, const Place& place, const std::vector<ContractionEntry>& entries,
               const Place& candidates_place, const CandidateGrid& candidates);

}  // namespace tilesmith
