#pragma once

#include <filesystem>

#include "generator/config/keys.hpp"
#include "tools/readers/csv.hpp"

namespace tilesmith {

// A CSV file of shapes. Its columns are type, m, n and k, and at will suite, sparse, trans_a, trans_b, batch,
// zeros_percent, epilogue, codes_a, block_a, codes_b, block_b and calls.
struct ShapeList {
  struct Row {
    Place place;
    std::vector<std::string> cells;
    std::string suite;
    std::optional<Problem> problem;
    double calls = 1;
    std::string unsupported;  // why there is no problem
    std::string epilogue;     // its name; empty for none

    std::string label() const;  // empty if there is no problem
  };

  std::vector<std::string> columns;
  std::vector<Row> rows;
  bool is_sparse = false;
  bool has_epilogues = false;  // it has the column, even if every cell says none
  bool is_quantised = false;
  std::vector<Place> commented;
};

constexpr const char* commented_row =
    "a row that starts with # is a comment, unless its first cell is in quotes";

bool is_shape_header(const std::string& line);

// Throws InputError.
ShapeList read_shape_list(const std::filesystem::path& file);

// The same, but each row goes to `visit` and is not kept, so there may be more of them.
ShapeList visit_shape_list(const std::filesystem::path& file,
                           const std::function<void(const ShapeList::Row&)>& visit);

}  // namespace tilesmith
