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
    for (const Solution& solution : from.selector().solutions_for(type)) {
      if (from.selector().tiling_of(solution).family == Family::simt) add(from.table(), solution.kernel);
    }
  }

  Table table;

 private:
  std::map<std::string, int> numbers_;
};

}  // namespace

Usage::Entry::Entry(GemmCall first, bool grouped) : call(std::move(first)), is_grouped(grouped) {
  call.workspace_bytes = largest_workspace;
  if (call.pinned_kernel != nullptr) call.pinned_kernel = pinned_kernel.assign(call.pinned_kernel).c_str();
}

Usage::Counter& Usage::add(const GemmCall& call, bool is_grouped) {
  if (!call.has_product() || call.d.is_empty()) return unlisted_;
  const std::string line = logged_line(call, is_grouped);
  const std::lock_guard lock(mutex_);
  if (entries_.size() == most_problems && !entries_.contains(line)) return unlisted_;
  Counter& calls = entries_.try_emplace(line, call, is_grouped).first->second.calls;
  ++calls;
  return calls;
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
    all.push_back({line, entry.calls,
                   PlannedGemm(set.serving(entry.call, entry.is_grouped), entry.call).kernel_name()});
  }
  return all;
}

Table Usage::table(LibrarySet& set) {
  const Table& base = set.base().table();
  Selection used(base);
  for (const auto* each : entries()) {
    const Entry& entry = each->second;
    Library& library = set.serving(entry.call, entry.is_grouped);
    Solution solution = PlannedGemm(library, entry.call).choice().solution;
    const bool is_custom = entry.call.epilogue_kind == EpilogueKind::custom;
    used.add_fallbacks(library, is_custom ? entry.call.type : entry.call.type.of_kernel());
    solution.kernel = used.add(library.table(), solution.kernel);
    if (entry.pinned_kernel.empty() && entry.call.most_blocks >= library.selector().card().multiprocessors)
      used.table.tuned.push_back({entry.call.type.as_stored(), entry.call.shape, solution});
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
  }

  const std::lock_guard lock(mutex_);
  for (const std::string& name : csr_kernels_) {
    if (const std::optional<int> kernel = set.base().find(name)) used.add(base, *kernel);
  }
  return std::move(used.table);
}

}  // namespace tilesmith
