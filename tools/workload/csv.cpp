#include "tools/workload/csv.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string.hpp>
#include <boost/spirit/home/x3.hpp>

#include "support/files.hpp"
#include "support/text.hpp"

namespace tilesmith {
namespace {

constexpr std::size_t most_bytes = 16 << 20;

std::vector<std::string> cells_of(const std::string& line, char separator) {
  namespace x3 = boost::spirit::x3;
  const auto quoted = x3::rule<struct Quoted, std::string>() =
      *x3::lit(' ') >> '"' >> *(~x3::char_('"') | '"' >> x3::char_('"')) >> '"' >> *x3::lit(' ') >>
      &(x3::lit(separator) | x3::eoi);
  const auto plain = x3::rule<struct Plain, std::string>() = *~x3::char_(separator);
  std::vector<std::string> cells;
  x3::parse(line.begin(), line.end(), (quoted | plain) % separator, cells);
  std::ranges::transform(cells, cells.begin(), trimmed);
  return cells;
}

}  // namespace

std::string column_key(const std::string& column) {
  std::string key = boost::to_lower_copy(column);
  std::erase_if(key, boost::is_any_of(" _-"));
  return key;
}

int column_count(const std::vector<std::string>& columns, const std::string& key) {
  return static_cast<int>(std::ranges::count(columns, key, column_key));
}

std::optional<char> header_separator(const std::string& line,
                                     const std::function<bool(const Cells&)>& is_header) {
  for (const char separator : {',', ';', '\t', '|'}) {
    if (is_header(cells_of(line, separator))) return separator;
  }
  return std::nullopt;
}

CsvFile read_csv(const fs::path& file, const std::function<bool(const Cells&)>& is_header) {
  std::string text = read_file(file, most_bytes);
  if (text.find('\0') != std::string::npos)
    throw InputError({file}, "it is UTF-16 or binary; save it as UTF-8");
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  boost::replace_all(text, "\r\n", "\n");

  CsvFile csv;
  Cells& columns = csv.header.cells;
  std::optional<char> separator;
  Place place{file, 0};
  for (const std::string& line : split(text, "\r\n")) {
    ++place.line;
    if (line.find_first_not_of(" \t,;|\"") == std::string::npos) continue;
    if (!separator) {
      if (!line.starts_with('#')) separator = header_separator(line, is_header);
      if (!separator) continue;
      csv.header = {place, cells_of(line, *separator)};
      while (columns.back().empty()) columns.pop_back();
      continue;
    }
    Cells cells = cells_of(line, *separator);
    while (cells.size() > columns.size() && cells.back().empty()) cells.pop_back();
    if (line.starts_with('#')) {
      if (cells.size() == columns.size()) csv.commented.push_back(place);
    } else if (cells.size() == columns.size()) {
      csv.rows.push_back({place, std::move(cells)});
    } else {
      throw InputError(
          place, fmt::format("the row has {} cells, but the header has {}", cells.size(), columns.size()));
    }
  }
  return csv;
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
