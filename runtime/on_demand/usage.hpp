// The problems that a process has run, for tuning them and for saving their kernels.
#pragma once

#include <set>

#include "runtime/model/csr/kernels.hpp"
#include "runtime/on_demand/library_set.hpp"

namespace tilesmith {

class Usage {
 public:
  // Later problems run, but are not listed.
  static constexpr std::size_t most_problems = 20'000;

  using Counter = std::atomic<u64>;

  // Counts the call. The counter lives as long as this, for its repeats. A call in a group comes with its
  // kernel, which depends on the others.
  Counter& add(const GemmCall& call, std::optional<std::string_view> kernel_in_group = std::nullopt);
  void add(const csr::Suite& suite);

  struct Problem {
    std::string line;  // as a log has it
    u64 calls;
    std::string kernel;  // that it takes now
  };
  std::vector<Problem> problems(LibrarySet& set);

  // The kernels in use, with the fallbacks of their types, and an entry that keeps each problem on its
  // kernel. It names files that it lacks, and `migrate` builds them.
  Table table(LibrarySet& set);

 private:
  struct Entry {
    Entry(GemmCall first, bool grouped);

    GemmCall call;
    std::string pinned_kernel;
    bool is_grouped;
    std::string_view kernel_in_group;  // the mutex guards it
    Counter calls = 0;
  };
  std::vector<std::pair<const std::string, Entry>*> entries();

  std::mutex mutex_;
  std::map<std::string, Entry> entries_;  // by line
  Counter unlisted_ = 0;
  std::map<ProblemType, GemmCall> without_product_;  // one of each type
  std::set<std::string> csr_kernels_;                // the last of each suite
};

}  // namespace tilesmith
