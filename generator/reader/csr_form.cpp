#include "generator/reader/csr_form.hpp"

#include "generator/reader/size_grids.hpp"

namespace tilesmith {

void read_csr_block(const Node& block, Config& config) {
  Grid<CsrParameters> candidates;
  const std::optional<Node> parameters = block.find("Parameters");
  for (const Node& entry : parameters ? parameters->entries() : std::vector<Node>{})
    candidates.add(axis_of<CsrParameters>(entry));

  visit_sizes<CsrProblem>(
      block, "{Matrix: rmat, Rows: 4096}",
      [&](const Place& place, const Grid<CsrProblem>& grid, const auto& require) {
        for (const char* key : {"Operation", "DataType"}) require(key);
        if (!config.reserve_cases(place, grid.size() * candidates.size())) return;
        std::vector<CsrProblem> problems = grid.expand();
        for (CsrProblem& problem : problems) {
          try {
            problem.validate();
          } catch (const BadValue& error) {
            throw InputError(place, error.what());
          }
          if (!problem.is_file()) continue;
          problem.matrix =
              (std::filesystem::absolute(place.file).parent_path() / problem.matrix).lexically_normal();
          if (!std::filesystem::is_regular_file(problem.matrix))
            throw InputError(place, "there is no file " + problem.matrix);
        }
        config.csr_blocks.push_back({place, std::move(problems), candidates.expand(),
                                     parameters && parameters->find("WorkGroupSize"),
                                     parameters && parameters->find("ItemsPerThread")});
      });
}

}  // namespace tilesmith
