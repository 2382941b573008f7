// Plain sparse arithmetic on the host, which shares nothing with the kernels.
#pragma once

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

// The rows of `a` and `b` ascend.
i64 count_products(const Entries& a, const Entries& b);
Expected product(const Entries& a, const Entries& b);

// `x` and `y` list every element, by rows. A scalar of 0 leaves out its term.
Expected dense_product(double alpha, const Entries& a, const Entries& x, double beta, const Entries& y);

// What is wrong, if anything. `rounding` is 0 where the answer must be exact.
std::optional<std::string> compare(const Entries& found, const Expected& expected, double rounding);

}  // namespace tilesmith
