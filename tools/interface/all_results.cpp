#include "tools/interface/all_results.hpp"

#include <fmt/core.h>

#include "tools/common/console.hpp"

namespace tilesmith {
namespace {

const Operation& owner_of(const nlohmann::ordered_json& record) {
  return operation_that([&](const Operation& each) {
    return each.results != nullptr && record.contains(each.results->files().own_key);
  });
}

}  // namespace

AllRecords read_all_records(const fs::path& path) {
  if (!fs::is_directory(path)) {
    std::vector<Record> records = read_records(path);
    const auto first = std::ranges::find(records, true, &Record::is_finished);
    const Operation* const owner =
        &owner_of(nlohmann::ordered_json::parse(first != records.end() ? first->text : "", nullptr, false));
    return {{owner, std::move(records)}};
  }
  AllRecords all;
  for (const Operation& operation : tuned_operations()) {
    const fs::path file = path / operation.results->files().results;
    if (fs::exists(file)) all[&operation] = read_records(file);
  }
  if (all.empty())
    read_records(path / tuned_operations().front().results->files().results);  // which says why not
  return all;
}

AnyResult decode_result(const Operation& operation, const std::string& record) {
  const auto json = nlohmann::ordered_json::parse(record);
  const Operation& owner = owner_of(json);
  if (&owner != &operation && json.contains(owner.results->files().own_key))
    throw BadValue(
        fmt::format("a {} result among {} results; give each kind a file", owner.name, operation.name));
  AnyResult result = operation.results->decode(json);
  result.operation = &operation;
  return result;
}

Results decode_results(const AllRecords& records, Notes& notes) {
  Results results;
  for (const auto& own : records) {
    const auto decode = [&](const std::string& text) { return decode_result(*own.first, text); };
    std::ranges::move(decode_records(own.second, notes, decode), std::back_inserter(results));
  }
  return results;
}

Results read_all_results(const std::vector<fs::path>& paths) {
  Notes notes;
  Results results;
  for (const fs::path& path : paths)
    std::ranges::move(decode_results(read_all_records(path), notes), std::back_inserter(results));
  print_notes(notes);
  std::ranges::stable_sort(results, {}, &AnyResult::operation);
  return results;
}

void keep_results_of(Results& results, const std::string& gpu, const Target& target) {
  std::erase_if(results, [&](const AnyResult& result) { return result.gpu.find(gpu) == std::string::npos; });
  std::map<std::pair<const Operation*, std::string>, int> others;
  for (const AnyResult& result : results) {
    if (result.target != target.name) ++others[{result.operation, result.target}];
  }
  for (const auto& [other, count] : others)
    print_note("left out: " + counted(count, "result") + " for the target " + quote(other.second) +
               ", which --target picks");
  std::erase_if(results, [&](const AnyResult& result) { return result.target != target.name; });
}

bool has_winner(const Results& results, const Target& target) {
  return std::ranges::any_of(
      tuned_operations(), [&](const Operation& each) { return each.results->has_winner(results, target); });
}

}  // namespace tilesmith
