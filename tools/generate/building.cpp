#include "tools/generate/building.hpp"

#include <fmt/core.h>

#include "generator/library/records.hpp"
#include "tools/common/console.hpp"
#include "tools/harness/sweep.hpp"

namespace tilesmith {

Contribution TunedLibrary::add(const Operation& operation, const Results& results, const Cases& cases,
                               std::optional<int> max_kernels) {
  if (operation.results == nullptr) {
    for (const CasePointer& each : cases) each->add_kernels(plan_);
    return {};
  }
  Contribution own = operation.results->add_to(plan_, results, cases, target_, max_kernels);
  winners_.insert(winners_.end(), own.winners.begin(), own.winners.end());
  for (const std::string& kernel : operation.results->failed_kernels(results, target_))
    print_note(kernel + " failed a check, and is left out until tune sees it pass");
  return own;
}

std::optional<BuiltLibrary> TunedLibrary::build(const SourceOptions& options, bool strict) const {
  BuiltLibrary library = build_with_progress(plan_, Templates(options.templates), target_,
                                             {options.jobs.value_or(available_cores())});
  const auto stale = std::ranges::count_if(winners_, [&](const Winner& winner) {
    return winner.source != source_stamp(library.table, winner.kernel);
  });
  if (stale > 0)
    print_note(
        fmt::format("{} tuned shapes were timed with older kernel sources; tune would retime them", stale));
  for (const std::string& warning : library.warnings)
    fmt::print(stderr, "{}: {}\n", strict ? "error" : "warning", warning);
  if (strict && !library.warnings.empty()) return std::nullopt;
  return library;
}

void publish_libraries(const std::vector<BuiltLibrary>& libraries, const FolderLock& lock) {
  write_library(joined(libraries), lock);
  for (const BuiltLibrary& library : libraries) {
    fmt::print("wrote {}: {} and {} for {}\n", lock.folder().string(),
               counted(library.table.kernels.size(), "kernel"),
               counted(library.table.tuned.size() + library.table.tuned_matrices.size(), "tuned shape"),
               library.table.target);
  }
}

void publish_bundle(const std::vector<BuiltLibrary>& libraries, const fs::path& file) {
  write_file(file, bundle_of(joined(libraries)));
  for (const BuiltLibrary& library : libraries) {
    fmt::print("wrote {}: {} for {}\n", file.string(), counted(library.table.kernels.size(), "kernel"),
               library.table.target);
  }
}

void require_tuning_kept(const fs::path& folder, const std::vector<std::string>& targets,
                         const Results& results, std::string_view remedy) {
  for (const Table& table : tables_replaced_in(folder, targets)) {
    std::size_t lost = 0;
    for (const Operation& operation : tuned_operations())
      lost += operation.results->count_lost(table, results);
    if (lost == 0) continue;
    throw std::invalid_argument(
        fmt::format("the library in {} would lose {} for {}, whose results this run lacks; {}",
                    folder.string(), counted(lost, "tuned shape"), table.target, remedy));
  }
}

}  // namespace tilesmith
