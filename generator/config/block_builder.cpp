#include "generator/config/block_builder.hpp"

namespace tilesmith {
namespace {

// Nothing if this reading only counts.
std::optional<Block> block_for(Config& config, const Place& place, double problems,
                               const Place& candidates_place, const CandidateGrid& candidates) {
  using enum CandidateGrid::Breadth;
  if (!config.reserve_cases(place, problems * candidates.size(lean))) return std::nullopt;
  const bool has_room = config.reserve_amd_cases(problems * (candidates.size(full) - candidates.size(lean)));
  return Block{place,
               {},
               candidates_place,
               candidates.expand(has_room ? full : lean),
               candidates.form() == Form::tensile,
               !has_room,
               candidates.shorthands()};
}

}  // namespace

void add_block(Config& config, const Place& place, const std::vector<ContractionEntry>& entries,
               const Place& candidates_place, const CandidateGrid& candidates) {
  double problems = 0;
  for (const ContractionEntry& entry : entries) problems += entry.count;
  std::optional<Block> products = block_for(config, place, problems, candidates_place, candidates);
  if (!products) return;
  ContractionBlock block{{}, std::move(*products)};
  for (const ContractionEntry& entry : entries) {
    try {
      for (ContractionProblem& problem : entry.expand()) {
        problem.settle();
        block.products.problems.push_back(problem.products().front());
        block.problems.push_back(std::move(problem));
      }
    } catch (const BadValue& error) {
      throw InputError(entry.place, error.what());
    } catch (const UnsupportedValue& error) {
      throw NotYetSupported(place, error.what());
    }
  }
  config.contraction_blocks.push_back(std::move(block));
}

void add_block(Config& config, const Place& place, const std::vector<SizeEntry>& entries,
               const Place& candidates_place, const CandidateGrid& candidates) {
  double problems = 0;
  for (const SizeEntry& entry : entries) problems += entry.grid.size();
  std::optional<Block> reserved = block_for(config, place, problems, candidates_place, candidates);
  if (!reserved) return;
  Block& block = *reserved;
  std::set<std::string> unsupported;
  for (const SizeEntry& entry : entries) {
    for (const Problem& problem : entry.grid.expand()) {
      try {
        problem.validate();
      } catch (const BadValue& error) {
        throw InputError(entry.place, error.what());
      } catch (const UnsupportedValue& error) {
        if (!block.is_tensile) throw NotYetSupported(place, error.what());
        if (unsupported.insert(error.what()).second) config.unsupported.push_back({place, error.what()});
        continue;
      }
      block.problems.push_back(problem);
    }
  }
  if (!block.problems.empty()) config.blocks.push_back(std::move(block));
}

}  // namespace tilesmith
