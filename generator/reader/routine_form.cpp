#include "generator/reader/routine_form.hpp"

#include "generator/reader/size_grids.hpp"

namespace tilesmith {

void read_routine_block(const Node& block, Config& config) {
  if (const std::optional<Node> parameters = block.find("Parameters"))
    parameters->fail("a Routine takes none. Its products do, in a block of their own with a Pattern");
  visit_sizes<RoutineProblem>(
      block, "{M: 1024, N: 16}",
      [&](const Place& place, const Grid<RoutineProblem>& grid, const auto& require) {
        for (const char* key : {"Routine", "DataType", "N"}) require(key);
        if (!config.reserve_cases(place, grid.size())) return;
        RoutineBlock& own = config.routine_blocks.emplace_back(RoutineBlock{place, grid.expand()});
        for (RoutineProblem& problem : own.problems) {
          require(writes_triangle(problem.routine) ? "K" : "M");
          try {
            problem.settle();
          } catch (const BadValue& error) {
            throw InputError(place, error.what());
          }
        }
      });
}

}  // namespace tilesmith
