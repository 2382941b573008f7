#include "tools/readers/routine_list.hpp"

#include <fmt/core.h>

#include "support/text.hpp"

namespace tilesmith {
namespace {

// Each column, and its key. Others are carried along.
constexpr std::array<std::pair<const char*, const char*>, 12> routine_columns{{{"routine", "Routine"},
                                                                               {"type", "DataType"},
                                                                               {"side", "Side"},
                                                                               {"uplo", "Triangle"},
                                                                               {"unit", "UnitDiagonal"},
                                                                               {"trans_a", "TransA"},
                                                                               {"trans_b", "TransB"},
                                                                               {"m", "M"},
                                                                               {"n", "N"},
                                                                               {"k", "K"},
                                                                               {"batch", "Batch"},
                                                                               {"beta", "Beta"}}};

// Empty if there is no such column, or the cell is a dash.
std::string cell_under(const Cells& columns, const Cells& cells, const std::string& name) {
  const auto found = std::ranges::find(columns, column_key(name), column_key);
  const std::string text = found == columns.end() ? "" : trimmed(cells[found - columns.begin()]);
  return text == "-" ? "" : text;
}

RoutineProblem routine_in(const Cells& columns, const Cells& cells) {
  const auto text = [&](const std::string& name) { return cell_under(columns, cells, name); };
  RoutineProblem problem;
  // A factorisation's panels update what is there.
  if (same_word(text("suite"), "panel")) problem.beta = 1;
  for (const auto& [column, key] : routine_columns) {
    try {
      if (!text(column).empty()) find_key<RoutineProblem>(key)->field.parse(text(column))(problem);
    } catch (const std::runtime_error& error) {
      throw BadValue(fmt::format("{}: {}", column, error.what()));
    }
  }
  for (const char* column : {"routine", "type", "n", writes_triangle(problem.routine) ? "k" : "m"}) {
    if (text(column).empty()) throw BadValue(fmt::format("{} is missing", column));
  }
  problem.settle();
  if (!problem.request().has_product() || problem.request().c.is_empty())
    throw BadValue("there is nothing to multiply");
  return problem;
}

}  // namespace

bool is_routine_header(const Cells& cells) {
  return column_count(cells, "routine") > 0 && column_count(cells, "n") > 0;
}

bool is_routine_list(const std::filesystem::path& file) {
  const auto is_header = [](const Cells& cells) {
    return column_count(cells, "n") + column_count(cells, "matrix") > 0;
  };
  return is_routine_header(CsvReader(file, is_header).header().cells);
}

RoutineList read_routine_list(const std::filesystem::path& file) {
  const CsvFile csv = read_csv(file, is_routine_header);
  RoutineList list{csv.header.cells};
  for (const auto& [column, key] : routine_columns) {
    if (column_count(list.columns, column_key(column)) > 1)
      throw InputError(csv.header.place, fmt::format("there are two columns {}", column));
  }
  for (const CsvFile::Row& row : csv.rows) {
    const auto text = [&](const std::string& name) { return cell_under(list.columns, row.cells, name); };
    try {
      list.rows.push_back({row.place, row.cells, text("suite"),
                           same_word(text("routine"), "gemm")
                               ? std::nullopt
                               : std::optional(routine_in(list.columns, row.cells))});
    } catch (const BadValue& error) {
      throw InputError(row.place, error.what());
    }
  }
  if (list.rows.empty()) throw InputError({file}, "there is no call below the header");
  return list;
}

}  // namespace tilesmith
