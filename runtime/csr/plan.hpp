// What every csr operation runs on: a choice of kernels, scratch, and the steps that all of them take.
#pragma once

#include <deque>

#include "runtime/csr/operand.hpp"
#include "runtime/csr/scratch.hpp"

namespace tilesmith::csr {

using Ledger = std::array<u64, tsm::csr::cell_count>;

class Plan {
 public:
  // Without a geometry, each operation chooses among those in the library.
  explicit Plan(Library& library, std::optional<Geometry> pinned = {});

  // Chooses kernels for `matrix`, forgets what the plan was ready for, and empties the ledger.
  void start(Operation operation, const Operand& matrix, Stream stream);
  const Suite& suite() const { return suite_; }
  Library& library() const { return library_; }

  // A later call must bring matrices of these sizes.
  void make_ready(std::initializer_list<const Operand*> matrices);
  void require_ready(Operation operation, std::initializer_list<const Operand*> matrices) const;

  // The operation's own arrays, by number.
  Scratch& scratch(std::size_t number) { return scratch_.at(number); }

  // Launches may touch the scratch, and these matrices.
  Enqueue enqueue(std::initializer_list<const Operand*> inputs, const Operand* result, Stream stream) const;
  int kernel(Step step) const { return kernels_.at(static_cast<int>(step)); }
  int kernel(const KernelId& id) const;

  tsm::Global<u64> ledger() const { return ledger_; }
  Ledger read_ledger(Stream stream) const;

  // Leaves the first fault in `cell` of the ledger, for require_sound.
  void validate(const Operand& matrix, bool wants_order, tsm::csr::Cell cell, Stream stream) const;
  void require_sound(const Operand& matrix, u64 finding, Stream stream) const;

  // `numbers` has one more place than `count`, and the ledger gets the total too.
  void scan(const Enqueue& enqueue, tsm::csr::Indices numbers, i64 count) const;

  // What SpMV and SpMM keep from their analysis, and SpGEMM from its symbolic phase.
  tsm::csr::Partition partition{};
  tsm::Global<tsm::Untyped> carries{};
  tsm::csr::Spgemm spgemm{};
  std::array<i64, tsm::csr::accumulator_count> filled_rows{};

 private:
  using Sizes = std::array<i64, 5>;
  static Sizes sizes_of(const Operand& matrix);
  Geometry choose(const Operand& matrix);

  Library& library_;
  std::optional<Geometry> pinned_;
  Suite suite_{};
  std::map<std::tuple<Operation, DataType, int>, std::vector<Geometry>> offered_;
  std::array<int, names(Step{}).size()> kernels_{};
  std::vector<Sizes> ready_for_;
  Scratch small_;
  std::deque<Scratch> scratch_;
  tsm::Global<u64> ledger_;
};

}  // namespace tilesmith::csr
