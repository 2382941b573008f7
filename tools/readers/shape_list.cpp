#include "tools/readers/shape_list.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>

#include "generator/config/codecs.hpp"
#include "support/files.hpp"
#include "tools/readers/call_list.hpp"
#include "tools/readers/epilogue_column.hpp"

namespace tilesmith {
namespace {

// Such as out_type or a_dtype, but not layer_type.
bool names_a_type(const std::string& key) {
  const auto parts = {"a",      "b",    "c",      "d",       "in",  "input", "out",
                      "output", "dest", "result", "compute", "acc", "math",  "scale"};
  return std::ranges::any_of(
      parts, [&](const std::string& part) { return key == part + "type" || key == part + "dtype"; });
}

// What other tools call our columns. They are not guessed at: a batch_size may as well count tokens.
const std::map<std::string, std::string> other_names{
    {"transposea", "trans_a"}, {"transposeb", "trans_b"}, {"opa", "trans_a"},   {"opb", "trans_b"},
    {"batchcount", "batch"},   {"batchsize", "batch"},    {"batches", "batch"}, {"callcount", "calls"},
    {"count", "calls"},        {"numcalls", "calls"}};

bool changes_the_problem(const std::string& key) {
  const auto words = {"layout", "order", "trans", "bias", "activation"};
  return find_key<Problem>(key) != nullptr || names_a_type(key) || std::ranges::count(words, key) > 0;
}

bool names_the_sizes(const Cells& cells) {
  return column_count(cells, "m") > 0 && column_count(cells, "n") > 0 && column_count(cells, "k") > 0;
}

void check_header(const std::vector<std::string>& columns, const Place& place) {
  const std::vector<std::string> known{"suite",  "type",   "sparse", "trans_a", "trans_b",      "m",
                                       "n",      "k",      "batch",  "calls",   "zerospercent", "epilogue",
                                       "codesa", "blocka", "codesb", "blockb"};
  for (const std::string& column : columns) {
    const std::string key = column_key(column);
    if (key == "zeros" || key == "sparsity")
      throw InputError(place, fmt::format("the column {} may be a share or a percentage; use zeros_percent",
                                          quote(column)));
    if (!key.empty() && column_count(columns, key) > 1)
      throw InputError(place, "the column " + quote(column) + " is given twice");
    if (const auto ours = other_names.find(key); ours != other_names.end()) {
      if (column_count(columns, column_key(ours->second)) > 0) continue;
      throw InputError(place, fmt::format("the column {} would not be read; if it means {}, name it so",
                                          quote(column), quote(ours->second)));
    }
    if (column_count(known, key) == 0 && changes_the_problem(key)) {
      throw InputError(
          place,
          fmt::format("the column {} would change the problem, but a list has only {}; a config can say more",
                      quote(column),
                      "type, sparse, trans_a, trans_b, m, n, k, batch, zeros_percent, epilogue, codes_a, "
                      "block_a, codes_b and block_b"));
    }
    const std::optional<std::string> nearest = key.size() > 3 ? nearest_word(key, known, 2) : std::nullopt;
    if (nearest && column_count(known, key) == 0) {
      throw InputError(place,
                       fmt::format("unknown column {}; did you mean {}?", quote(column), quote(*nearest)));
    }
  }
  if (column_count(columns, "type") == 0) throw InputError(place, "the column 'type' is missing");
}

// Spreadsheets write a sign or a decimal comma, and pandas a whole number's point.
void read_cell(const std::string& key, std::string text, Problem& problem) {
  if (key == "transa" || key == "transb") {
    static const Codec<bool> letters = words<bool>({{false, {"N"}}, {true, {"T"}}});
    (key == "transa" ? problem.trans_a : problem.trans_b) = parse_with(letters, text);
  } else if (key == "type" || key == "sparse") {
    if (text.ends_with(".0")) text.resize(text.size() - 2);
    find_key<Problem>(key == "type" ? "DataType" : key)->field.parse(text)(problem);
  } else if (key == "codesa" || key == "blocka" || key == "codesb" || key == "blockb") {
    if (!text.empty()) find_key<Problem>(key)->field.parse(text)(problem);
  } else if (key == "m" || key == "n" || key == "k" || key == "batch" ||
             (key == "zerospercent" && !text.empty())) {
    if (key == "zerospercent" && text.ends_with('%')) text = trimmed(text.substr(0, text.size() - 1));
    const std::string with_point = boost::replace_first_copy(text, ",", ".");
    if (may_mark_thousands(with_point))
      throw BadValue(quote(text) + " may have a decimal point or a mark of thousands; write it without");
    find_key<Problem>(key)->field.parse(parse_size(with_point) ? with_point : text)(problem);
  }
}

// `keys` are those of the columns.
ShapeList::Row read_row(const Cells& columns, const Cells& keys, const Cells& cells, const Place& place) {
  ShapeList::Row row{place, cells, "all"};
  Problem problem;
  NamedEpilogue epilogue;
  std::size_t column = 0;
  bool has_zeros = false;
  try {
    for (; column < cells.size(); ++column) {
      if (keys[column] == "suite") row.suite = cells[column];
      if (keys[column] == "calls") row.calls = call_count(cells[column]);
      if (keys[column] == "epilogue") epilogue = parse_epilogue(cells[column]);
      has_zeros |= keys[column] == "zerospercent" && !cells[column].empty();
      read_cell(keys[column], cells[column], problem);
    }
    const bool says_dense = std::ranges::count(keys, "sparse") > 0 && problem.formats.are_dense();
    if (has_zeros && says_dense) {
      if (std::exchange(problem.zeros_percent, Problem{}.zeros_percent) != 0)
        throw BadValue("sparse is none, but zeros_percent is not 0");
    } else if (has_zeros) {
      if (problem.type().is_24()) throw BadValue("a 2:4 operand has no zeros_percent");
      problem.formats = {OperandFormat::packed};
    }
    epilogue.apply_to(problem);
    row.epilogue = epilogue.name;
    problem.validate();
    if (!problem.has_product()) throw BadValue("a size of 0 leaves nothing to time");
    row.problem = problem;
  } catch (const BadValue& error) {
    throw InputError(place,
                     (column < cells.size() ? "column " + quote(columns[column]) + ": " : "") + error.what());
  } catch (const UnsupportedValue& error) {
    row.unsupported = fmt::format("{} is not yet supported", error.what());
  }
  return row;
}

ShapeList read_rows(CsvReader& reader, const fs::path& file,
                    const std::function<void(const ShapeList::Row&)>& visit) {
  const Cells& columns = reader.header().cells;
  if (columns.empty()) throw InputError({file}, "no line names the columns type, m, n and k");
  check_header(columns, reader.header().place);
  Cells keys;
  std::ranges::transform(columns, std::back_inserter(keys), column_key);
  std::optional<CsvFile::Row> row = reader.next();
  if (!row) throw InputError({file}, "there is no shape below the header");
  for (; row; row = reader.next()) visit(read_row(columns, keys, row->cells, row->place));
  return {columns,
          {},
          column_count(columns, "sparse") != 0,
          column_count(columns, "epilogue") != 0,
          column_count(columns, "codesa") + column_count(columns, "codesb") != 0,
          reader.commented()};
}

}  // namespace

std::string ShapeList::Row::label() const {
  return problem ? problem->label() + (epilogue.empty() ? "" : ", " + epilogue) : "";
}

bool is_shape_header(const std::string& line) {
  const auto is_whole = [](const Cells& cells) {
    return names_the_sizes(cells) && column_count(cells, "type") > 0;
  };
  return header_separator(line, is_whole).has_value();
}

ShapeList read_shape_list(const fs::path& file) {
  CsvReader reader(file, names_the_sizes);
  std::vector<ShapeList::Row> rows;
  ShapeList list = read_rows(reader, file, [&](const ShapeList::Row& row) {
    reader.require_room();
    rows.push_back(row);
  });
  list.rows = std::move(rows);
  return list;
}

ShapeList visit_shape_list(const fs::path& file, const std::function<void(const ShapeList::Row&)>& visit) {
  CsvReader reader(file, names_the_sizes);
  return read_rows(reader, file, visit);
}

}  // namespace tilesmith
