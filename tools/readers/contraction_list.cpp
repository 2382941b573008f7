#include "tools/readers/contraction_list.hpp"

#include <fmt/core.h>

#include "support/text.hpp"

namespace tilesmith {
namespace {

ContractionProblem contraction_in(const Cells& columns, const Cells& cells) {
  const auto text = [&](const char* name) {
    return trimmed(cells[std::ranges::find(columns, name, column_key) - columns.begin()]);
  };
  // The list has each tensor's fastest index first.
  const auto term = [&](const char* name) {
    std::string indices = text(name);
    if (!std::ranges::all_of(indices, [](char letter) { return is_index_name({&letter, 1}); }))
      throw BadValue(fmt::format("{}: {} is not a letter for each index", name, quote(indices)));
    std::ranges::reverse(indices);
    return indices;
  };
  const std::string epilogue = column_count(columns, "epilogue") > 0 ? text("epilogue") : "";
  ContractionProblem problem;
  for (const auto& [column, key, value] :
       {std::tuple("type", "DataType", text("type")),
        {"a, b and c", "Einsum", term("a") + "," + term("b") + "->" + term("c")},
        {"sizes", "Extents", text("sizes")},
        {"epilogue", "Epilogue", epilogue.empty() ? "none" : epilogue}}) {
    try {
      find_key<ContractionProblem>(key)->field.parse(value)(problem);
    } catch (const std::runtime_error& error) {
      throw BadValue(fmt::format("{}: {}", column, error.what()));
    }
  }
  problem.settle();
  if (problem.shape().multiply_adds() == 0) throw BadValue("there is nothing to multiply");
  return problem;
}

}  // namespace

bool is_contraction_header(const Cells& cells) {
  return column_count(cells, "sizes") > 0 && column_count(cells, "c") > 0;
}

bool is_contraction_list(const std::filesystem::path& file) {
  const auto is_header = [](const Cells& cells) {
    return is_contraction_header(cells) || column_count(cells, "n") + column_count(cells, "matrix") > 0;
  };
  return is_contraction_header(CsvReader(file, is_header).header().cells);
}

ContractionList read_contraction_list(const std::filesystem::path& file) {
  const CsvFile csv = read_csv(file, is_contraction_header);
  ContractionList list{csv.header.cells};
  for (const char* column : {"type", "a", "b", "c", "sizes"}) {
    if (column_count(list.columns, column) != 1)
      throw InputError(csv.header.place, fmt::format("there must be one column {}", column));
  }
  for (const CsvFile::Row& row : csv.rows) {
    try {
      list.rows.push_back({row.place, row.cells, contraction_in(list.columns, row.cells)});
    } catch (const BadValue& error) {
      throw InputError(row.place, error.what());
    } catch (const UnsupportedValue& error) {
      throw InputError(row.place, error.what() + std::string(" is not supported"));
    }
  }
  if (list.rows.empty()) throw InputError({file}, "there is no contraction below the header");
  return list;
}

}  // namespace tilesmith
