#include "tools/operations/gemm/reference/answer.hpp"

#include <fmt/core.h>

#include "tools/operations/gemm/reference/mismatch.hpp"

namespace tilesmith {

namespace oracle = tsm::oracle;

Answer::Answer(Oracle& oracle, const char* name, const TestMatrix& output)
    : oracle_(oracle),
      name_(name),
      output_(output),
      count_(output.elements() * oracle::parts_of(output.view.type)),
      expected_(oracle.device(), count_ * sizeof(oracle::Bounded)),
      got_(oracle.device(), count_ * sizeof(double)) {}

std::optional<std::string> Answer::verify(const char* inputs, Extent tile, const Problem* special) {
  if (count_wrong() != 0) {
    return fmt::format("wrong {} on {}: {}", name_ == "D" ? "result" : name_, inputs,
                       describe_mismatch(got_.download<double>(), expected_.download<oracle::Bounded>(),
                                         output_.view, tile, special));
  }
  return stray_writes();
}

std::optional<std::string> Answer::verify_as_scratch() {
  count_wrong();
  return stray_writes();
}

u64 Answer::count_wrong() {
  return oracle_.run(oracle::Compare{output_.view.as_real(), expected(), got_.data<double>()}, count_);
}

std::optional<std::string> Answer::stray_writes() const {
  const Buffer& buffer = output_.buffer;
  const u64 stray = oracle_.run(oracle::CountWritten{static_cast<tsm::u8*>(buffer.whole())},
                                static_cast<i64>(buffer.whole_bytes()));
  if (stray == 0) return std::nullopt;
  return fmt::format("out-of-bounds write: {} bytes of the padding or guard zones of {} changed", stray,
                     name_);
}

u64 Answer::digest() const { return oracle_.run(oracle::Digest{got_.data<double>()}, count_); }

}  // namespace tilesmith
