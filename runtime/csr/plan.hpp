// What every csr operation runs on: a choice of kernels, scratch, and the steps that all of them take.
#pragma once

#include <deque>

#include "runtime/csr/operand.hpp"
#include "runtime/csr/scratch.hpp"

namespace tilesmith::csr {

using Counters = std::array<u64, tsm::csr::counter_count>;

class Plan {
 public:
  // Without a geometry, each operation chooses among those in the library.
  explicit Plan(Library& library, std::optional<Geometry> pinned = {});

  // Takes any kernels for `matrix`, forgets what the plan was ready for, and zeroes the counters.
  void start(Operation operation, const Operand& matrix, Stream stream);
  // Goes over to the kernels that suit these rows. True if they are others.
  bool choose(const RowStatistics& statistics);
  const Suite& suite() const { return choices_->suites[chosen_]; }
  const RowStatistics& statistics() const { return statistics_; }
  Library& library() const { return library_; }

  // A later call must bring matrices of these sizes. The emulator, which need not wait to read them, also
  // compares their patterns.
  void make_ready(std::initializer_list<const Operand*> matrices);
  void require_ready(Operation operation, std::initializer_list<const Operand*> matrices) const;

  // The operation's own arrays, by number. The first few do not change once the plan is ready.
  static constexpr std::size_t constant_arrays = 3;
  Scratch& scratch(std::size_t number) { return scratch_.at(number); }

  // Launches may touch the scratch, and these matrices.
  Enqueue enqueue(std::initializer_list<const Operand*> inputs, const Operand* result, Stream stream) const;
  int kernel(Step step) const { return choices_->kernels[chosen_].at(static_cast<int>(step)).own; }
  int counting(Step accumulator) const {
    return choices_->kernels[chosen_].at(static_cast<int>(accumulator)).counting;
  }

  tsm::Global<u64> counters() const { return counters_; }
  void clear_counters(int first_counter, Stream stream) const;
  Counters read_counters(Stream stream) const;

  // Leaves the first fault in that counter, for require_valid.
  void validate(const Operand& matrix, tsm::csr::Order order, tsm::csr::Counter counter, Stream stream) const;
  void require_valid(const Operand& matrix, u64 finding, Stream stream) const;

  // `numbers` has one more place than `count`, and the counter `scan_total` gets the total too.
  void scan(const Enqueue& enqueue, tsm::Indices numbers, i64 count) const;

  // What SpMV and SpMM keep from their analysis, and SpGEMM from its symbolic phase.
  tsm::csr::Partition partition{};
  tsm::Global<tsm::Untyped> carries{};
  tsm::csr::Spgemm spgemm{};
  std::array<i64, tsm::csr::list_count> filled_rows{};

 private:
  using Sizes = std::array<i64, 5>;
  static Sizes sizes_of(const Operand& matrix);
  u64 pattern_of(const Operand& matrix, std::size_t number) const;

  // The library's suites for one operation, type and width, and the numbers of their kernels.
  struct Choices {
    struct Numbers {
      int own;
      int counting;
    };
    std::vector<Suite> suites;
    std::vector<std::array<Numbers, names(Step{}).size()>> kernels;
  };
  Choices find_choices(Suite suite) const;

  Library& library_;
  std::optional<Geometry> pinned_;
  std::map<std::tuple<Operation, DataType, int>, Choices> all_choices_;
  const Choices* choices_ = nullptr;
  std::size_t chosen_ = 0;
  RowStatistics statistics_;
  std::vector<std::pair<Sizes, u64>> ready_for_;  // with the patterns
  Scratch small_;
  std::deque<Scratch> scratch_;
  tsm::Global<u64> counters_;
};

}  // namespace tilesmith::csr
