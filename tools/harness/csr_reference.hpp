// Plain sparse arithmetic on the host, which shares nothing with the kernels.
#pragma once

#include <complex>

#include "tools/matrix/entries.hpp"

namespace tilesmith {

// Sorted by row, then column.
struct Expected {
  Entries entries;
  std::vector<float>
      slack;  // for each entry, in units of the type's rounding: its terms times their magnitudes
};

Expected canonical(const Entries& matrix, bool transposes, bool drops_zeros);
Expected densified(const Expected& sparse);

struct ExactSum {
  long double value = 0;
  double magnitude = 0;
  i64 terms = 0;

  void add(long double term) {
    value += term;
    magnitude += std::abs(static_cast<double>(term));
    ++terms;
  }
  double slack() const { return magnitude * static_cast<double>(terms + 3); }
};

// Tallies found values against wanted ones. `rounding` is 0 where the answer must be exact.
class Comparison {
 public:
  explicit Comparison(double rounding) : rounding_(rounding) {}

  void add(i64 row, i64 column, std::complex<double> found, std::complex<double> wanted, double slack) {
    ++elements_;
    const std::complex<double> error = found - wanted;
    if (rounding_ == 0) remember(row, column, found);
    const double distance = error.imag() == 0 ? std::abs(error.real()) : std::abs(error);
    if (!(distance <= rounding_ * slack)) add_wrong(row, column, found, wanted);
  }
  void add(i64 row, i64 column, double found, const ExactSum& wanted) {
    add(row, column, found, static_cast<double>(wanted.value), wanted.slack());
  }
  void fail(const std::string& fault) { fault_ = fault; }  // of the pattern
  void append(const Comparison& later);

  std::optional<std::string> complaint() const;
  u64 digest() const { return digest_; }  // of an exact answer; else 0

 private:
  void remember(i64 row, i64 column, std::complex<double> found);
  void add_wrong(i64 row, i64 column, std::complex<double> found, std::complex<double> wanted);

  double rounding_;
  i64 elements_ = 0;
  i64 wrong_ = 0;
  double worst_ = 0;
  double worst_relative_ = 0;
  std::vector<std::string> examples_;
  std::string fault_;
  u64 digest_ = 0;
};

Comparison compare(const Entries& found, const Expected& expected, double rounding);

}  // namespace tilesmith
