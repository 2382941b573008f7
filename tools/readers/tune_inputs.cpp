#include "tools/readers/tune_inputs.hpp"

#include "generator/families/indexed.hpp"
#include "tools/readers/contraction_list.hpp"
#include "tools/readers/routine_list.hpp"

namespace tilesmith {
namespace {

template <class Whole>
void add_products(const Whole& whole, std::vector<Problem>& products) {
  std::ranges::copy_if(whole.products(), std::back_inserter(products), &Problem::has_product);
}

}  // namespace

std::vector<Problem> TuneInputs::products(const Target& target) const {
  std::vector<Problem> all = listed_products;
  for (const RoutineBlock& block : config.routine_blocks) {
    for (const RoutineProblem& problem : block.problems) add_products(problem, all);
  }
  for (const ContractionBlock& block : config.contraction_blocks) {
    for (const ContractionProblem& problem : block.problems) add_products(on_target(problem, target), all);
  }
  return all;
}

TuneInputs read_tune_inputs(const std::vector<fs::path>& files, const fs::path& data_folder,
                            const Target& target) {
  TuneInputs inputs;
  for (const fs::path& file : files) {
    switch (read_calls(file, target, inputs.calls)) {
      case InputKind::calls: inputs.has_calls = true; break;
      case InputKind::matrices: inputs.matrices.push_back(read_matrix_list(file, data_folder)); break;
      case InputKind::routines:
        for (const RoutineList::Row& row : read_routine_list(file).rows) {
          if (row.problem) add_products(*row.problem, inputs.listed_products);
        }
        break;
      case InputKind::contractions:
        for (const ContractionList::Row& row : read_contraction_list(file).rows)
          add_products(on_target(row.problem, target), inputs.listed_products);
        break;
      case InputKind::config: inputs.config_files.push_back(file); break;
    }
  }
  return inputs;
}

}  // namespace tilesmith
