#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "support/text.hpp"
#include "tools/cli/quantities.hpp"
#include "tools/harness/report.hpp"
#include "tools/tuner/csr_tuning.hpp"
#include "tools/tuner/publish.hpp"

namespace tilesmith {
namespace {

// Or a shard that crashed would pass for one that had no failure.
void require_every_shard(const std::set<std::pair<std::size_t, std::size_t>>& shards) {
  for (const auto& [index, count] : shards) {
    const std::size_t next = (index + 1) % count;
    if (!shards.contains({next, count}))
      throw std::invalid_argument(fmt::format("the report of shard {}/{} is missing", next + 1, count));
  }
}

int merge_checks(const MergeOptions& options) {
  using Json = nlohmann::ordered_json;
  Json whole;
  std::set<std::string> seen;
  std::set<std::pair<std::size_t, std::size_t>> shards;
  for (const fs::path& file : options.source.configs) {
    const Json part = read_check_report(file);
    if (whole.is_null()) {
      whole = part;
      whole["cases"] = Json::array();
      whole.erase("coverage");
      whole.erase("shard");
    }
    try {
      shards.insert(shard_of(part.value("shard", "")));
    } catch (const std::exception&) {
      throw InputError({file}, "its shard is not i/n");
    }
    for (const char* key : {"device", "target"}) {
      if (part.at(key) != whole.at(key))
        throw InputError({file}, fmt::format("its {} is {}, and the first report's {}", key,
                                             part.at(key).dump(), whole.at(key).dump()));
    }
    whole["sampled"] = whole.at("sampled") || part.at("sampled");
    for (const Json& each : part.at("cases")) {
      if (seen.insert(each.dump()).second) whole["cases"].push_back(each);
    }
  }
  require_every_shard(shards);
  for (const auto& [status, name] : names(Status{})) {
    const std::string word(name);
    whole[word] =
        std::ranges::count_if(whole.at("cases"), [&](const Json& each) { return each.at("status") == word; });
  }
  write_file(options.json, whole.dump(1) + "\n");
  const auto count = [&](const char* word) { return whole.at(word).get<int>(); };
  fmt::print("{} passed, {} failed, {} skipped, {} rejected\n", count("passed"), count("failed"),
             count("skipped"), count("rejected"));
  return count("failed") > 0 || count("passed") == 0 ? exit_check_failed : exit_success;
}

}  // namespace

int merge(const MergeOptions& options) {
  if (options.json.empty() == options.publish.output.empty())
    throw std::invalid_argument("give either --output, for tuning results, or --json, for reports of check");
  if (!options.json.empty()) {
    require_no_input(options.json, options.source.configs);
    return merge_checks(options);
  }
  require_library_folder(options.publish.output);
  const Target target = choose_target(options.source.target, std::nullopt);
  // What the output folder holds already is kept, and comes first.
  const fs::path file = options.publish.output / "results.jsonl";
  std::vector<fs::path> inputs = options.source.configs;
  const fs::path csr_file = options.publish.output / csr_results_file_name;
  for (const fs::path& own : {file, csr_file}) {
    if (fs::exists(own)) inputs.insert(inputs.begin(), own);
  }
  const std::vector<CsrResult> all_csr_results = take_csr_results(inputs);
  std::vector<TuningResult> results = read_all_results(inputs);

  // Of equal records the last stays, since it may overrule those between.
  std::set<std::string> seen;
  std::ranges::reverse(results);
  std::erase_if(results,
                [&](const TuningResult& result) { return !seen.insert(result_line(result)).second; });
  std::ranges::reverse(results);
  std::string lines;
  for (const TuningResult& result : results) lines += result_line(result);
  std::vector<CsrResult> csr_results = all_csr_results;
  keep_results_of(results, options.gpu, target);
  keep_results_of(csr_results, options.gpu, target);
  if (csr_results.empty() && winners(current_results(results, target)).empty()) {
    throw std::invalid_argument("no result is a winner on " + target.name +
                                (options.gpu.empty() ? "" : " and " + quote(options.gpu)));
  }
  publish_results(results, csr_results, {}, options.publish, options.source, target);
  write_file(file, lines);
  if (!all_csr_results.empty()) write_csr_results(csr_file, all_csr_results);
  return exit_success;
}

}  // namespace tilesmith
