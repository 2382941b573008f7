#include "tools/readers/tune_inputs.hpp"

#include "tools/readers/routine_list.hpp"

namespace tilesmith {

std::vector<RoutineProblem> TuneInputs::routines() const {
  std::vector<RoutineProblem> all = listed_routines;
  for (const RoutineBlock& block : config.routine_blocks)
    std::ranges::copy(block.problems, std::back_inserter(all));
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
          if (row.problem) inputs.listed_routines.push_back(*row.problem);
        }
        break;
      case InputKind::config: inputs.config_files.push_back(file); break;
    }
  }
  return inputs;
}

}  // namespace tilesmith
