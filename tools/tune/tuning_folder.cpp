#include "tools/tune/tuning_folder.hpp"

#include <fmt/core.h>

#include "tools/common/console.hpp"
#include "tools/common/outputs.hpp"
#include "tools/generate/building.hpp"

namespace tilesmith {
namespace {

fs::path checked_for_results(const fs::path& folder) {
  require_library_folder(folder);
  std::vector<fs::path> files;
  for (const Operation& operation : tuned_operations()) {
    const ResultFiles own = operation.results->files();
    files.push_back(folder / own.results);
    if (!own.winners.empty()) files.push_back(folder / own.winners);
  }
  files.push_back(folder / table_file_name);
  for (const fs::path& file : files) {
    require_writable(file);
    if (fs::exists(file) && !fs::is_regular_file(file)) fail_on(file, "write", "it is not a regular file");
    require_not_printed_to(file);
  }
  require_distinct(files);
  return folder;
}

std::vector<Record> records_if_any(const fs::path& file) {
  return fs::exists(file) ? read_records(file) : std::vector<Record>{};
}

// What `more` starts with and `records` has already stays where it is, so that an old copy of a file
// overrules nothing. From its first new record on, its own order holds. Equal records are counted, since a
// failure may recur word for word.
void add_new(std::vector<Record>& records, std::vector<Record> more) {
  std::erase_if(more, [](const Record& record) { return !record.is_finished; });
  std::map<std::string, int> unmatched;
  for (const Record& record : records) ++unmatched[record.text];
  const auto match = [&](const Record& record) { return unmatched[record.text]-- > 0; };
  more.erase(more.begin(), std::ranges::find_if_not(more, match));
  std::map<std::string, int> moved;
  for (const Record& record : more) moved[record.text] += match(record) ? 1 : 0;
  std::ranges::reverse(records);
  std::erase_if(records, [&](const Record& record) { return moved[record.text]-- > 0; });
  std::ranges::reverse(records);
  std::ranges::move(more, std::back_inserter(records));
}

// Such as those of a winners.jsonl that was copied here, or is kept beside a config.
std::vector<Record> only_among_winners(const Operation& operation, const std::vector<Record>& winners,
                                       const std::vector<Record>& records) {
  Notes quiet;
  decode_results({{&operation, winners}}, quiet);
  std::set<std::string> known;
  for (const Record& record : records) known.insert(record.text);
  const auto is_known = [&](const Record& record) { return known.contains(record.text); };
  if (std::ranges::all_of(winners, is_known)) return {};
  for (const AnyResult& result : decode_results({{&operation, records}}, quiet))
    known.insert(trimmed(operation.results->line_of(result)));
  std::vector<Record> missing;
  std::ranges::remove_copy_if(winners, std::back_inserter(missing), is_known);
  return missing;
}

}  // namespace

TuningFolder::TuningFolder(const fs::path& folder) : lock_(checked_for_results(folder)) {
  for (const Operation& operation : tuned_operations()) {
    const ResultFiles files = operation.results->files();
    std::vector<Record>& records = records_[&operation] = records_if_any(folder / files.results);
    saved_counts_[&operation] = records.size();
    if (files.winners.empty()) continue;
    winners_[&operation] = records_if_any(folder / files.winners);
    // They go first, or they would overrule what has been measured since.
    const std::vector<Record> adopted = only_among_winners(operation, winners_[&operation], records);
    records.insert(records.begin(), adopted.begin(), adopted.end());
  }
}

void TuningFolder::add(const AllRecords& records) {
  for (const auto& [operation, more] : records) add_new(records_[operation], more);
}

void TuningFolder::require_tuning_kept(const Results& results) const {
  tilesmith::require_tuning_kept(lock_.folder(), {}, results,
                                 "choose another folder, or merge those results into this one");
}

void TuningFolder::save_results() {
  for (const auto& [operation, records] : records_) {
    if (records.size() == saved_counts_[operation]) continue;
    write_file(lock_.folder() / operation->results->files().results, lines_of(records));
    saved_counts_[operation] = records.size();
  }
}

void TuningFolder::publish(const BuiltLibrary& library,
                           const std::map<const Operation*, std::string>& winner_lines) {
  const fs::path& folder = lock_.folder();
  const std::string& target = library.table.target;
  save_results();
  for (const auto& [operation, winners] : winners_) {
    std::string lines;
    for (const Record& record : winners) {
      if (record.is_finished && decode_result(*operation, record.text).target != target)
        lines += record.text + "\n";
    }
    write_file(folder / operation->results->files().winners, lines + winner_lines.at(operation));
  }
  for (const Table& old : tables_replaced_in(folder, {})) {
    if (old.target != target)
      print_note(
          fmt::format("the library for {} gives way to one for {}; its results stay", old.target, target));
  }
  publish_libraries({library}, lock_);
}

void save_result(const fs::path& file, const std::string& line) {
  const FolderLock lock(file.parent_path());
  append_lines(file, line);
}

}  // namespace tilesmith
