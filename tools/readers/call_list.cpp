#include "tools/readers/call_list.hpp"

#include <fmt/core.h>

#include <fstream>
#include <regex>

#include "generator/config/codecs.hpp"
#include "tools/readers/contraction_list.hpp"
#include "tools/readers/library_logic.hpp"
#include "tools/readers/log_lines.hpp"
#include "tools/readers/matrix_list.hpp"
#include "tools/readers/routine_list.hpp"
#include "tools/readers/shape_list.hpp"

namespace tilesmith {
namespace {

constexpr std::size_t most_causes = 100;
constexpr int most_opening_lines = 1000;

struct Line {
  std::string raw;
  Place place;
  LineEnd end = LineEnd::whole;

  // Without a BOM, or the colours of a terminal.
  std::string text() const {
    static const std::regex colour("\x1B\\[[0-9;]{0,20}m");
    const std::string plain =
        raw.find('\x1B') == std::string::npos ? raw : std::regex_replace(raw, colour, "");
    return trimmed(std::string_view(plain).substr(plain.starts_with("\xEF\xBB\xBF") ? 3 : 0));
  }
};

// Logs can be far larger than memory, so they are read a line at a time, while `visit` returns true.
template <class Visit>
void each_line(const fs::path& file, const Visit& visit) {
  std::filebuf input;
  if (input.open(file, std::ios::in | std::ios::binary) == nullptr)
    throw InputError({file}, std::string("cannot read: ") + std::strerror(errno));
  Line line{"", {file, 1}};
  for (int byte = input.sbumpc(); byte != EOF; byte = input.sbumpc()) {
    if (byte != '\n' && byte != '\r') {
      if (line.raw.size() < most_log_line_bytes) {
        line.raw += static_cast<char>(byte);
      } else {
        line.end = LineEnd::past_the_limit;
      }
      continue;
    }
    if (byte == '\r' && input.sgetc() == '\n') input.sbumpc();
    if (!visit(line)) return;
    line.raw.clear();
    line.end = LineEnd::whole;
    line.place.line += line.place.line < std::numeric_limits<int>::max() ? 1 : 0;
  }
  if (line.end == LineEnd::whole) line.end = LineEnd::missing;
  visit(line);
}

bool holds_a_call(const std::string& text, const Target& target) {
  try {
    return !calls_in_line(text, LineEnd::whole, target).value_or(std::vector<Call>{}).empty();
  } catch (const BadValue&) {
    return false;
  }
}

enum class Opening { unknown, shapes, config };

// A header or a config's list before any call settles the kind, whatever titles, notes and comments say.
Opening opening_of(const fs::path& file, const Target& target) {
  static const std::regex list_key(R"(^\{? ?"?(Benchmark)?Problems"? ?: ?(\[|$))", std::regex::icase);
  Opening opening = Opening::unknown;
  each_line(file, [&](const Line& line) {
    const std::string whole = line.text();
    const std::string text = whole.starts_with('#') ? "" : trimmed(whole.substr(0, whole.find(" #")));
    if (std::regex_search(text, list_key, std::regex_constants::match_continuous)) opening = Opening::config;
    if (is_shape_header(text) || header_separator(text, is_contraction_header)) opening = Opening::shapes;
    return opening == Opening::unknown && line.place.line < most_opening_lines && !holds_a_call(text, target);
  });
  return opening;
}

struct Scan {
  bool is_log = false;
  bool is_logic = false;
  bool is_config = false;
  bool has_zeros = false;
};

Scan read_log(const fs::path& file, const Target& target, CallList& calls) {
  Scan scan;
  Place first_other;
  i64 other_lines = 0;
  each_line(file, [&](const Line& each) {
    const std::string line = each.text();
    const Place& place = each.place;
    if (line.find_first_not_of(",;\t") == std::string::npos || line.starts_with('#') || line == "---")
      return true;
    try {
      const std::optional<std::vector<Call>> found = calls_in_line(line, each.end, target);
      if (found) {
        for (const Call& call : *found) calls.add(call, place);
        scan.is_log = true;
        return true;
      }
    } catch (const BadValue& error) {
      calls.skip(error.what(), place);
      scan.is_log = true;
      return true;
    }
    scan.is_logic |=
        other_lines < 3 && line.starts_with('-') && line.find("MinimumRequiredVersion") != std::string::npos;
    scan.is_logic |= each.raw.starts_with("ExactLogic:");
    scan.is_config |= line.find("Problems") != std::string::npos && line.find(':') != std::string::npos;
    scan.has_zeros |= line.find('\0') != std::string::npos;
    if (other_lines++ == 0) first_other = place;
    return true;
  });
  if (scan.is_log && other_lines > 0) calls.skip("not a call", first_other, other_lines);
  return scan;
}

InputKind read_shapes(const fs::path& file, CallList& calls) {
  if (is_contraction_list(file)) return InputKind::contractions;
  if (is_routine_list(file)) return InputKind::routines;
  const ShapeList list = visit_shape_list(file, [&](const ShapeList::Row& row) {
    if (row.problem) {
      calls.add({*row.problem, row.calls}, row.place);
    } else {
      calls.skip(row.unsupported, row.place);
    }
  });
  for (const Place& place : list.commented) calls.skip(commented_row, place);
  return InputKind::calls;
}

}  // namespace

double call_count(std::string_view text) {
  const double count = parse_real(text).value_or(0);
  if (!(count > 0 && count <= 1e18)) throw BadValue(quote(text) + " is not a count of calls");
  if (may_mark_thousands(text))
    throw BadValue(quote(text) + " may have a decimal point or a mark of thousands; write it without");
  return count;
}

void CallList::add(const Call& call, const Place& place) {
  if (const auto known = positions_.find(call.problem); known != positions_.end()) {
    variants_[table_key(call.problem)][known->second].count += call.count;
    return;
  }
  try {
    call.problem.validate();
    if (!call.problem.has_product()) throw BadValue("there is nothing to multiply");
  } catch (const BadValue& error) {
    return skip(error.what(), place);
  } catch (const UnsupportedValue& error) {
    return skip(fmt::format("{} is not yet supported", error.what()), place);
  }
  if (positions_.size() == most_problems)
    throw InputError(place,
                     fmt::format("the workload passes the limit of {} distinct problems", most_problems));
  std::vector<Call>& variants = variants_[table_key(call.problem)];
  positions_.emplace(call.problem, variants.size());
  variants.push_back(call);
}

void CallList::skip(const std::string& cause, const Place& place, i64 count) {
  const bool is_listed = skips_.size() < most_causes || skips_.contains(cause);
  skips_.try_emplace(is_listed ? cause : "other causes", Skips{place}).first->second.count += count;
}

std::vector<Call> CallList::merged() const {
  std::vector<Call> calls;
  for (const auto& [key, variants] : variants_) {
    Call& call = calls.emplace_back(Call{std::ranges::max_element(variants, {}, &Call::count)->problem, 0});
    for (const Call& variant : variants) call.count += variant.count;
  }
  return calls;
}

std::vector<std::string> CallList::summary() const {
  double total = 0;
  for (const Call& call : merged()) total += call.count;
  std::vector<std::string> lines{counted(total, "call") + " of " + counted(variants_.size(), "problem")};
  if (positions_.size() > variants_.size()) {
    lines[0] += fmt::format("; {} more differ from these only in layout or numbers, and are merged into them",
                            positions_.size() - variants_.size());
  }
  for (const auto& [cause, skips] : skips_)
    lines.push_back(fmt::format("skipped {}, first at {}: {}", skips.count, skips.first.text(), cause));
  return lines;
}

InputKind read_calls(const fs::path& file, const Target& target, CallList& calls) {
  if (fs::is_directory(file)) return InputKind::config;
  const bool is_named_log = same_word(file.extension().string(), ".log");
  const Opening opening =
      fs::is_regular_file(file) && !is_named_log ? opening_of(file, target) : Opening::unknown;
  if (opening == Opening::config) return InputKind::config;
  if (opening == Opening::shapes) return read_shapes(file, calls);
  const Scan scan = read_log(file, target, calls);
  if (scan.is_log) return InputKind::calls;
  if (!fs::is_regular_file(file))
    throw InputError({file}, "no line is a call, and only a log can come through a pipe");
  if (scan.is_logic) {
    read_library_logic(file, calls);
    return InputKind::calls;
  }
  if (scan.is_config || has_config_extension(file)) return InputKind::config;
  if (scan.has_zeros)
    throw InputError({file}, "it is compressed, binary or UTF-16; unpack it, or save it as UTF-8");
  if (is_named_log) {
    throw InputError(
        {file},
        "no line is a call, as cuBLASLt, hipBLASLt, rocBLAS, PyTorch's TunableOp or tilesmith log them");
  }
  return is_matrix_list(file) ? InputKind::matrices : read_shapes(file, calls);
}

}  // namespace tilesmith
