// A CSV list of level-3 calls, which has the column `routine`.
#pragma once

#include "generator/config/routine_problem.hpp"
#include "tools/readers/csv.hpp"

namespace tilesmith {

struct RoutineList {
  struct Row {
    Place place;
    Cells cells;
    std::string suite;
    std::optional<RoutineProblem> problem;  // nothing for a row of GEMM
  };

  Cells columns;
  std::vector<Row> rows;
};

bool is_routine_header(const Cells& cells);
bool is_routine_list(const std::filesystem::path& file);

// Throws InputError.
RoutineList read_routine_list(const std::filesystem::path& file);

}  // namespace tilesmith
