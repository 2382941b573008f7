#include "generator/config/block_builder.hpp"

namespace tilesmith {

void add_block(Config& config, const Place& place, const std::vector<SizeEntry>& entries,
               const Place& candidates_place, const CandidateGrid& candidates) {
  double problems = 0;
  for (const SizeEntry& entry : entries) problems += entry.grid.size();
  config.reserve_cases(place, problems * candidates.size());

  Block block{place, {}, candidates_place, candidates.expand()};
  for (const SizeEntry& entry : entries) {
    for (const Problem& problem : entry.grid.expand()) {
      try {
        problem.validate();
      } catch (const BadValue& error) {
        throw InputError(entry.place, error.what());
      } catch (const UnsupportedValue& error) {
        throw NotYetSupported(place, error.what());
      }
      block.problems.push_back(problem);
    }
  }
  config.blocks.push_back(std::move(block));
}

}  // namespace tilesmith
