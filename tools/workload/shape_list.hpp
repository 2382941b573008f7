#pragma once

#include <filesystem>

#include "generator/config/keys.hpp"

namespace tilesmith {

// A CSV file of shapes. Its columns are type, m, n and k, and at will suite, sparse, trans_a, trans_b, batch
// and calls.
struct ShapeList {
  struct Row {
    Place place;
    std::vector<std::string> cells;
    std::string suite;
    std::optional<Problem> problem;
    double calls = 1;
    std::string unsupported;  // why there is no problem
  };

  std::vector<std::string> columns;
  std::vector<Row> rows;
  bool is_sparse = false;
};

// Takes commas, semicolons or tabs, and passes over blank rows and title lines. Throws InputError.
ShapeList read_shape_list(const std::filesystem::path& file);

// Quotes as CSV needs, and keeps a spreadsheet from taking text for a formula.
std::string csv_line(const std::vector<std::string>& cells);

}  // namespace tilesmith
