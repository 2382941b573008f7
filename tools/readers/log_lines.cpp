#include "tools/readers/log_lines.hpp"

#include "runtime/api/call_log.hpp"
#include "tools/readers/log_readers.hpp"

namespace tilesmith {
namespace {

// A line in which marks are sought whatever their letter case. Launchers put a rank or a time before them.
class MarkedLine {
 public:
  MarkedLine(std::string_view text, LineEnd end) : text_(text), lowered_(text), end_(end) {
    for (char& letter : lowered_)
      letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }

  bool has(std::string_view mark) const { return lowered_.find(mark) != std::string::npos; }
  bool starts_with(std::string_view mark) const { return lowered_.starts_with(mark); }

  // The letters before the mark.
  std::string_view stem(std::string_view mark) const {
    const std::size_t end = lowered_.find(mark);
    std::size_t start = end;
    while (start > 0 && std::isalpha(static_cast<unsigned char>(lowered_[start - 1])) != 0) --start;
    return std::string_view(lowered_).substr(start, end - start);
  }
  // From the start of the word that holds the mark.
  std::string_view from_word(std::string_view mark) const {
    return from(lowered_.find(mark) - stem(mark).size());
  }
  // From the end of that word.
  std::string_view after_word(std::string_view mark) const {
    return from(std::min(lowered_.find_first_of(" \t", lowered_.find(mark)), text_.size()));
  }
  std::string_view from_mark(std::string_view mark) const { return from(lowered_.find(mark)); }
  std::string_view whole() const { return from(0); }

 private:
  std::string_view from(std::size_t start) const {
    if (end_ == LineEnd::past_the_limit)
      throw BadValue(fmt::format("the line is over the limit of {} MiB", most_log_line_bytes >> 20));
    return text_.substr(start);
  }

  std::string_view text_;
  std::string lowered_;
  LineEnd end_;
};

Call read_own(std::string_view line) {
  std::vector<std::string> words = split(line, " \t");
  std::erase(words, "");
  if (words.size() < 2 || parse_integer(words[1]).value_or(0) != call_log_version)
    throw BadValue("the line's format version is unknown");
  if (!Fields::is_among(words.back(), "Batch=*")) throw BadValue("the line is cut short");
  Settings settings;
  double count = 1;
  for (const std::string& word : std::span(words).subspan(2)) {
    const std::string key = word.substr(0, word.find('='));
    const std::string value = word.substr(word.find('=') + 1);
    if (same_word(key, "Calls")) {
      count = call_count(value);
    } else {
      settings.emplace_back(key, value);
    }
  }
  try {
    return {normalised(from_settings<Problem>(settings)), count};
  } catch (const UnsupportedValue& error) {
    throw BadValue(std::string(error.what()) + " is not yet supported");
  }
}

std::vector<Call> read_hipblaslt_calls(const Fields& fields, const Target& target) {
  std::vector<Call> calls;
  for (Fields& product : fields.products()) calls.push_back(read_hipblaslt_call(std::move(product), target));
  return calls;
}

Call read_rocblas_command(std::string_view command, LineEnd end, const Target& target) {
  const Fields fields = Fields::of_command(command);
  const Call call = read_rocblas_call(fields, target);
  // Its types come before its sizes, and alpha after them.
  const bool ends_in_k = command.substr(0, command.rfind(' ')).ends_with(" -k");
  if (end == LineEnd::missing && ends_in_k && !fields.has("alpha lda"))
    throw BadValue("the last line has no line end, so its sizes may be cut short");
  return call;
}

}  // namespace

std::optional<std::vector<Call>> calls_in_line(std::string_view text, LineEnd end, const Target& target) {
  const MarkedLine line(text, end);
  if (line.has("[cublaslt]") || line.has("[hipblaslt]")) {
    // Queries at other levels repeat a call's descriptors.
    if (!line.has("[trace][") || !line.has("matmul]")) return std::vector<Call>{};
    return std::vector{
        read_lt_trace(Fields::of_trace(line.after_word("matmul]")), line.has("[hipblaslt]"), target)};
  }
  if (line.has("tunableop_") && line.stem("tunableop_").find("gemm") != std::string_view::npos)
    return std::vector{read_tunable_op(line.from_word("tunableop_"), end == LineEnd::whole)};
  if (line.starts_with("validator") || line.starts_with("\"validator")) return std::vector<Call>{};
  if (line.has("hipblaslt-bench ") || line.has("hipblaslt-bench.exe "))
    return read_hipblaslt_calls(Fields::of_command(line.after_word("hipblaslt-bench")), target);
  if (line.has("rocblas-bench ") || line.has("rocblas-bench.exe "))
    return std::vector{read_rocblas_command(line.after_word("rocblas-bench"), end, target)};
  const bool is_entry = line.has("function:") || line.has("function\":");
  if (is_entry && line.has("matmul")) return read_hipblaslt_calls(Fields::of_mapping(line.whole()), target);
  if (is_entry && line.has("rocblas_function"))
    return std::vector{read_rocblas_call(Fields::of_mapping(line.whole()), target)};
  if (line.has(std::string(call_log_tag) + " ")) return std::vector{read_own(line.from_mark(call_log_tag))};
  if (line.starts_with("rocblas_internal,"))
    throw BadValue("rocBLAS's lines about its backend have no types; log with ROCBLAS_LAYER=2 or 4");
  if (line.starts_with("rocblas_") && line.has(",atomics_"))
    throw BadValue("rocBLAS's trace is not read; log with ROCBLAS_LAYER=2 or 4");
  return std::nullopt;
}

}  // namespace tilesmith
