#include "tools/workload/shape_list.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string.hpp>
#include <boost/tokenizer.hpp>

#include "generator/config/codecs.hpp"
#include "support/files.hpp"
#include "tools/workload/call_list.hpp"

namespace tilesmith {
namespace {

constexpr std::size_t most_bytes = 16 << 20;

std::vector<std::string> cells_of(const std::string& line, char separator) {
  boost::escaped_list_separator<char> format("", std::string(1, separator), "\"");
  std::vector<std::string> cells;
  for (const std::string& cell : boost::tokenizer<decltype(format)>(line, format))
    cells.push_back(trimmed(cell));
  return cells;
}

// "Trans A" and "trans_a" are one column.
std::string column_key(const std::string& column) {
  std::string key = boost::to_lower_copy(column);
  std::erase_if(key, boost::is_any_of(" _-"));
  return key;
}

int column_count(const std::vector<std::string>& columns, const std::string& key) {
  return static_cast<int>(std::ranges::count(columns, key, column_key));
}

void check_header(const std::vector<std::string>& columns, const Place& place) {
  const std::vector<std::string> known{"suite", "type", "sparse", "trans_a", "trans_b",
                                       "m",     "n",    "k",      "batch",   "calls"};
  for (const std::string& column : columns) {
    const std::string key = column_key(column);
    if (key == "zeros" || key == "sparsity")
      throw NotYetSupported(place, "a list of unstructured-sparse shapes");
    if (!key.empty() && column_count(columns, key) > 1)
      throw InputError(place, "the column " + quote(column) + " is given twice");
    const std::optional<std::string> nearest = key.size() > 3 ? nearest_word(key, known, 2) : std::nullopt;
    if (nearest && column_count(known, key) == 0) {
      throw InputError(place,
                       fmt::format("unknown column {}; did you mean {}?", quote(column), quote(*nearest)));
    }
  }
  if (column_count(columns, "type") == 0) throw InputError(place, "the column 'type' is missing");
}

void read_cell(const std::string& key, const std::string& text, Problem& problem) {
  if (key == "transa" || key == "transb") {
    (key == "transa" ? problem.trans_a : problem.trans_b) =
        parse_with(words<bool>({{false, {"N"}}, {true, {"T"}}}), text);
  } else if (key == "type" || key == "sparse" || key == "m" || key == "n" || key == "k" || key == "batch") {
    // pandas writes whole numbers so.
    const std::string value = text.ends_with(".0") ? text.substr(0, text.size() - 2) : text;
    find_key<Problem>(key == "type" ? "DataType" : key)->field.parse(value)(problem);
  }
}

ShapeList::Row read_row(const std::vector<std::string>& columns, std::vector<std::string> cells,
                        const Place& place) {
  while (cells.size() > columns.size() && cells.back().empty()) cells.pop_back();
  if (cells.size() != columns.size()) {
    throw InputError(
        place, fmt::format("the row has {} cells, but the header has {}", cells.size(), columns.size()));
  }
  ShapeList::Row row{place, cells, "all"};
  Problem problem;
  std::string column;
  try {
    for (std::size_t i = 0; i < cells.size(); ++i) {
      column = "column " + quote(columns[i]) + ": ";
      if (column_key(columns[i]) == "suite") row.suite = cells[i];
      if (column_key(columns[i]) == "calls") row.calls = call_count(cells[i]);
      read_cell(column_key(columns[i]), cells[i], problem);
    }
    column.clear();
    problem.validate();
    if (!problem.has_product()) throw BadValue("a size of 0 leaves nothing to time");
    row.problem = problem;
  } catch (const BadValue& error) {
    throw InputError(place, column + error.what());
  } catch (const UnsupportedValue& error) {
    row.unsupported = fmt::format("{} is not yet supported", error.what());
  }
  return row;
}

}  // namespace

ShapeList read_shape_list(const fs::path& file) {
  std::string text = read_file(file, most_bytes);
  if (text.find('\0') != std::string::npos)
    throw InputError({file}, "it is UTF-16 or binary; save it as UTF-8");
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  boost::replace_all(text, "\r\n", "\n");

  ShapeList list;
  char separator = '\0';
  Place place{file, 0};
  for (const std::string& line : split(text, "\r\n")) {
    ++place.line;
    if (line.find_first_not_of(" \t,;|\"") == std::string::npos || line.starts_with('#')) continue;
    if (separator != '\0') {
      list.rows.push_back(read_row(list.columns, cells_of(line, separator), place));
      continue;
    }
    for (const char candidate : {',', ';', '\t', '|'}) {
      std::vector<std::string> columns = cells_of(line, candidate);
      if (std::ranges::any_of(std::array{"m", "n", "k"},
                              [&](const char* size) { return column_count(columns, size) == 0; }))
        continue;
      while (columns.back().empty()) columns.pop_back();
      check_header(columns, place);
      list.columns = columns;
      list.is_sparse = column_count(columns, "sparse") != 0;
      separator = candidate;
    }
  }
  if (separator == '\0') throw InputError({file}, "no line names the columns type, m, n and k");
  if (list.rows.empty()) throw InputError({file}, "there is no shape below the header");
  return list;
}

std::string csv_line(const std::vector<std::string>& cells) {
  std::vector<std::string> safe;
  for (std::string cell : cells) {
    if (cell.find_first_of("=+-@") == 0 && !parse_real(cell)) cell.insert(0, "'");
    if (cell.find_first_of(",\"\r\n") != std::string::npos)
      cell = '"' + boost::replace_all_copy(cell, "\"", "\"\"") + '"';
    safe.push_back(cell);
  }
  return fmt::format("{}\n", fmt::join(safe, ","));
}

}  // namespace tilesmith
