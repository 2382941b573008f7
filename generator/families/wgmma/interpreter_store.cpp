#include "generator/families/wgmma/interpreter_store.hpp"

#include <numeric>

namespace tilesmith {
namespace {

constexpr int widest_chunk = 128;

// The interpreter holds some three values of each element.
int most_lines(int registers) { return registers >= 104 ? 8 : registers >= 80 ? 4 : registers >= 64 ? 2 : 1; }

}  // namespace

InterpreterStore::InterpreterStore(DataType output, const ConsumerSums& sums, int room)
    : chunk_(std::gcd(sums.columns, 32)) {
  for (int chunk = chunk_; chunk <= widest_chunk && staging_bytes(chunk) <= room; chunk += 8) {
    if (sums.columns % chunk == 0) chunk_ = chunk;
  }
  const int words = bytes_of(scalar_type(output)) / 4;
  const bool is_whole = sums.bands == 1 && chunk_ == sums.columns;
  if (is_whole && words == 1 && staging_bytes(chunk_) + barrier_bytes <= room)
    finisher_registers_ = sums.finisher_registers;
  const int registers =
      has_finishers() ? finisher_registers_ : sums.spare_registers + (is_whole ? sums.columns / 2 : 0);

  // The elements of a pass share the cost of its steps, so there are as few passes as can be.
  const auto passes = [&](int lines) {
    return ceil_div(chunk_ * tsm::band_rows / tsm::run_length / lines, tsm::warpgroup_size);
  };
  for (int lines = 2; lines <= std::min(most_lines(registers / words), 8 / words); ++lines) {
    if ((sums.is_swapped ? tsm::band_rows : chunk_) % lines == 0 && passes(lines) < passes(lines_))
      lines_ = lines;
  }
}

}  // namespace tilesmith
