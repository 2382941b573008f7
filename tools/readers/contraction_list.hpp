// A CSV list of contractions, which has the column `sizes`.
#pragma once

#include "generator/config/contraction_keys.hpp"
#include "tools/readers/csv.hpp"

namespace tilesmith {

struct ContractionList {
  struct Row {
    Place place;
    Cells cells;
    ContractionProblem problem;
  };

  Cells columns;
  std::vector<Row> rows;
};

bool is_contraction_header(const Cells& cells);
bool is_contraction_list(const std::filesystem::path& file);

// Throws InputError.
ContractionList read_contraction_list(const std::filesystem::path& file);

}  // namespace tilesmith
