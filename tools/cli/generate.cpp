#include <fmt/core.h>

#include "generator/table/csr_results.hpp"
#include "support/text.hpp"
#include "tools/cli/workload.hpp"

namespace tilesmith {
namespace {

std::vector<Target> targets_of(const std::string& names) {
  if (names.empty()) return {choose_target(names, std::nullopt)};
  std::vector<Target> targets;
  for (const std::string& name : split(names, ",")) {
    const Target target = find_target(name);
    if (std::ranges::count(targets, target.name, &Target::name) == 0) targets.push_back(target);
  }
  return targets;
}

std::optional<BuiltLibrary> build_for(const Target& target, const GenerateOptions& options) {
  const Workload workload = load_workload(options.source, target);
  LibraryPlan plan(target);
  std::vector<fs::path> files;
  std::vector<CsrResult> csr_results;
  for (const fs::path& file : workload.config.result_files) {
    if (has_csr_results(file)) {
      std::ranges::move(read_csr_results(file), std::back_inserter(csr_results));
    } else {
      files.push_back(file);
    }
  }
  add_csr_winners(plan, csr_results, target);
  const std::vector<TuningResult> results = read_all_results(files);
  const std::vector<TuningResult> current = current_results(results, target);
  if (!results.empty() && current.empty())
    print_note(
        fmt::format("none of the Results is for {}, so the cost model chooses its kernels", target.name));

  std::set<std::string> failed = failed_kernels(results, target);
  failed.merge(failed_kernels(csr_results, target));
  note_left_out(failed);

  // A tuned shape brings its winner, and none of the candidates that lost.
  std::set<TableKey> is_tuned;
  for (const TuningResult& winner : winners(current)) is_tuned.insert(table_key(winner.problem));
  for (const Case& each : accepted(workload.cases)) {
    if (!is_tuned.contains(table_key(each.problem))) plan.add_solution(trusted_case(each, failed, target));
  }
  for (const CsrCase& each : workload.csr_cases) {
    if (each.rejected == nullptr && !failed.contains(each.kernel())) plan.add_solution(each);
  }
  return build_tuned(std::move(plan), current, options.source, target, options.strict);
}

}  // namespace

int generate(const GenerateOptions& options) {
  const std::vector<Target> targets = targets_of(options.source.target);
  require_library_folder(options.output);
  std::vector<BuiltLibrary> libraries;
  for (const Target& target : targets) {
    std::optional<BuiltLibrary> library = build_for(target, options);
    if (!library) return exit_check_failed;
    libraries.push_back(std::move(*library));
  }
  publish_libraries(libraries, options.output);
  return exit_success;
}

int bundle(const BundleOptions& options) {
  require_no_input(options.output, options.libraries);
  if (options.output.filename() == table_file_name)
    throw std::invalid_argument(options.output.string() + " is the name of a library's table");
  std::vector<BuiltLibrary> libraries;
  for (const fs::path& path : options.libraries)
    std::ranges::move(read_libraries(path), std::back_inserter(libraries));
  write_file(options.output, bundle_of(joined(libraries)));
  for (const BuiltLibrary& library : libraries) {
    fmt::print("wrote {}: {} for {}\n", options.output.string(),
               counted(library.table.kernels.size(), "kernel"), library.table.target);
  }
  return exit_success;
}

}  // namespace tilesmith
