#include "runtime/on_demand/usage.hpp"

#include "runtime/gemm/gemm.hpp"

namespace tilesmith {
namespace {

// Gathers kernels from several tables.
class Selection {
 public:
  explicit Selection(const Table& base) {
    table.target = base.target;
    table.epilogues = base.epilogues;
    table.tuned_matrices = base.tuned_matrices;
    table.constants = base.constants;
    table.fitted_gpu = base.fitted_gpu;
  }

  // With its solutions. Returns its new number.
  int add(const Table& from, int kernel) {
    const auto [entry, is_new] = numbers_.try_emplace(from.kernels[kernel].name, table.kernels.size());
    if (!is_new) return entry->second;
    table.kernels.push_back(from.kernels[kernel]);
    for (const Solution& solution : from.solutions) {
      if (solution.kernel == kernel) table.solutions.emplace_back(solution).kernel = entry->second;
    }
    return entry->second;
  }

  void add_fallbacks(const Library& from, const ProblemType& type) {
    for (const Solution& solution : from.selector().solutions_for(type.without_indices())) {
      if (from.selector().tiling_of(solution).family == Family::simt) add(from.table(), solution.kernel);
    }
  }

  // A table has the kernels that convert a format if it has a product in that format.
  void add_converters(const Library& from) {
    for (const Solution& solution : from.table().solutions) {
      const Tiling& tiling = from.selector().tiling_of(solution);
      if (tiling.family != Family::simt) continue;
      for (const Side side : both_sides) {
        for (const Helper helper : converters_of(tiling.type.formats.of(side))) {
          const std::string name = helper_name(helper, {tiling.type.element(side)});
          const std::optional<int> kernel = from.find(name);
          if (kernel && from.is_loaded(*kernel) && converters_.insert(name).second)
            add(from.table(), solution.kernel);
        }
      }
    }
  }

  Table table;

 private:
  std::map<std::string, int> numbers_;
  std::set<std::string> converters_;
};

}  // namespace

Usage::Entry::Entry(GemmCall first, bool grouped) : call(std::move(first)), is_grouped(grouped) {
  call.workspace_bytes = largest_workspace;
  if (call.pinned_kernel != nullptr) call.pinned_kernel = pinned_kernel.assign(call.pinned_kernel).c_str();
}

Usage::Counter& Usage::add(const GemmCall& call, std::optional<std::string_view> kernel_in_group) {
  if (!call.has_product() || call.d.is_empty()) {
    const std::lock_guard lock(mutex_);
    without_product_.try_emplace(call.type, call).first->second.pinned_kernel = nullptr;
    return unlisted_;
  }
  const std::string line = logged_line(call, kernel_in_group.has_value());
  const std::lock_guard lock(mutex_);
  if (entries_.size() == most_problems && !entries_.contains(line)) return unlisted_;
  Entry& entry = entries_.try_emplace(line, call, kernel_in_group.has_value()).first->second;
  entry.kernel_in_group = kernel_in_group.value_or("");
  ++entry.calls;
  return entry.calls;
}

void Usage::add(const csr::Suite& suite) {
  const std::lock_guard lock(mutex_);
  csr_kernels_.insert(suite.kernels().back().name());
}

std::vector<std::pair<const std::string, Usage::Entry>*> Usage::entries() {
  const std::lock_guard lock(mutex_);
  std::vector<std::pair<const std::string, Entry>*> all;
  all.reserve(entries_.size());
  for (auto& entry : entries_) all.push_back(&entry);
  return all;
}

std::vector<Usage::Problem> Usage::problems(LibrarySet& set) {
  std::vector<Problem> all;
  for (const auto* each : entries()) {
    const auto& [line, entry] = *each;
    const std::string alone =
        entry.is_grouped ? "" : PlannedGemm(set.serving(entry.call, false), entry.call).kernel_name();
    const std::lock_guard lock(mutex_);
    all.push_back({line, entry.calls, entry.is_grouped ? std::string(entry.kernel_in_group) : alone});
  }
  return all;
}

Table Usage::table(LibrarySet& set) {
  const Table& base = set.base().table();
  Selection used(base);
  for (const auto* each : entries()) {
    const Entry& entry = each->second;
    Library& library = set.serving(entry.call, entry.is_grouped);
    const PlannedGemm planned(library, entry.call);
    Solution solution = planned.choice().solution;
    const bool is_custom = entry.call.epilogue_kind == EpilogueKind::custom;
    used.add_fallbacks(library, is_custom ? entry.call.type : entry.call.type.of_kernel());
    // A companion does not take every call of its type.
    if (is_companion(library.selector().tiling_of(solution).family)) {
      if (const auto usual = library.selector().select_usual(entry.call))
        used.add(library.table(), usual->solution.kernel);
    }
    solution.kernel = used.add(library.table(), solution.kernel);
    if (entry.pinned_kernel.empty() && entry.call.most_blocks >= library.selector().card().multiprocessors)
      used.table.tuned.push_back({planned.call().type.as_laid_out(), entry.call.shape, solution});
  }

  // These are the kernels of groups, and of problems that are not listed.
  for (const Library* library : set.libraries()) {
    for (int kernel = 0; kernel < std::ssize(library->table().kernels); ++kernel) {
      const std::optional<Tiling>& tiling = library->table().kernels[kernel].tiling;
      if (!tiling || !library->is_loaded(kernel)) continue;
      ProblemType type = tiling->type.of_kernel();
      type.grouped = false;
      used.add(library->table(), kernel);
      used.add_fallbacks(*library, type);
    }
    used.add_converters(*library);
  }

  const std::lock_guard lock(mutex_);
  for (const auto& [type, call] : without_product_)
    used.add_fallbacks(set.serving(call, false), type.of_kernel());
  for (const std::string& name : csr_kernels_) {
    if (const std::optional<int> kernel = set.base().find(name)) used.add(base, *kernel);
  }
  return std::move(used.table);
}

}  // namespace tilesmith
