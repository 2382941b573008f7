#include "tools/operations/gemm/reference/token_fixture.hpp"

#include <fmt/core.h>

#include "runtime/formats/tokens.hpp"

namespace tilesmith {

TokenFixture::TokenFixture(Oracle& oracle, const TestMatrix& d)
    : oracle_(oracle),
      d_(d.view),
      matrix_(token_contents(d_.columns, d_.rows, d.batches), "D"),
      buffer_(oracle.device(), matrix_.format().bytes(), d.buffer.guard_bytes()) {}

void TokenFixture::add_to(tsm_gemm_args& args) const {
  args.quantized_d = buffer_.data();
  args.quantized_d_size = buffer_.bytes();
}

void TokenFixture::reset() const {
  oracle_.device().fill(buffer_.whole(), tsm::oracle::poison, buffer_.whole_bytes());
}

std::optional<std::string> TokenFixture::verify(const Answer& of_d) const {
  using Compare = tsm::oracle::CompareTokens;
  if (oracle_.damage_around(buffer_) != 0)
    return "out-of-bounds write: the guard zones of the quantised D changed";
  KnownBuffers::Header header{};
  oracle_.device().copy(header.data(), buffer_.data(), header.size(), nullptr);
  if (const std::string objection = matrix_.objection_to(header); !objection.empty())
    return "wrong header of the quantised D: " + objection;

  const i64 lines = matrix_.format().lines();
  const Buffer verdicts(oracle_.device(), lines);
  const Compare compare{d_, of_d.expected(), buffer_.data<tsm::u8>(tsm::quantised::header_bytes), lines,
                        verdicts.data<Compare::Verdict>()};
  const u64 wrong = oracle_.run(compare, lines);
  if (wrong == 0) return std::nullopt;
  const auto found = verdicts.download<Compare::Verdict>();
  const auto first = std::ranges::find_if(found, [](auto verdict) { return verdict != Compare::right; });
  const auto [batch, row, column] = compare.start_of(first - found.begin());
  return fmt::format(
      "{} of {} lines of the quantised D are wrong; first {} from row {} of column {}, in batch {}", wrong,
      lines, *first == Compare::wrong_scale ? "the scale" : "a code", row, column, batch);
}

}  // namespace tilesmith
