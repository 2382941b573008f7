#include "tools/harness/csr_reference.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace tilesmith {
namespace {

struct Sum {
  long double real = 0;
  long double imaginary = 0;
  double magnitude = 0;
  i64 terms = 0;

  void add(long double term, long double imaginary_term = 0) {
    real += term;
    imaginary += imaginary_term;
    magnitude += static_cast<double>(std::abs(term) + std::abs(imaginary_term));
    ++terms;
  }
  void write(Expected& to, i64 row, i64 column) const {
    to.entries.add(row, column, static_cast<double>(real), static_cast<double>(imaginary));
    to.slack.push_back(static_cast<float>(magnitude * static_cast<double>(terms + 3)));
  }
};

std::vector<i64> row_starts(const Entries& matrix) {
  std::vector<i64> starts;
  for (i64 at = 0; at < matrix.size(); ++at) starts.resize(matrix.row[at] + 1, at);
  starts.resize(matrix.rows + 1, matrix.size());
  return starts;
}

}  // namespace

Expected canonical(const Entries& matrix, bool transposes, bool drops_zeros) {
  const auto place = [&](i64 at) {
    return transposes ? std::pair{matrix.column[at], matrix.row[at]}
                      : std::pair{matrix.row[at], matrix.column[at]};
  };
  std::vector<i64> order(matrix.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, place);
  Expected result{
      {transposes ? matrix.columns : matrix.rows, transposes ? matrix.rows : matrix.columns, matrix.parts}};
  for (auto at = order.begin(); at != order.end();) {
    const std::pair<i64, i64> own = place(*at);
    Sum sum;
    for (; at != order.end() && place(*at) == own; ++at) sum.add(matrix.real(*at), matrix.imaginary(*at));
    if (sum.terms == 1) sum.magnitude = 0;
    if (!drops_zeros || sum.real != 0 || sum.imaginary != 0) sum.write(result, own.first, own.second);
  }
  return result;
}

Expected densified(const Expected& sparse) {
  const Entries& stored = sparse.entries;
  Expected dense{{stored.rows, stored.columns, stored.parts}};
  i64 next = 0;
  for (i64 row = 0; row < stored.rows; ++row) {
    for (i64 column = 0; column < stored.columns; ++column) {
      const bool is_stored = next < stored.size() && stored.row[next] == row && stored.column[next] == column;
      dense.entries.add(row, column, is_stored ? stored.real(next) : 0,
                        is_stored ? stored.imaginary(next) : 0);
      dense.slack.push_back(is_stored ? sparse.slack[next++] : 0);
    }
  }
  return dense;
}

i64 count_products(const Entries& a, const Entries& b) {
  const std::vector<i64> starts = row_starts(b);
  i64 count = 0;
  for (const i64 column : a.column) count += starts[column + 1] - starts[column];
  return count;
}

Expected product(const Entries& a, const Entries& b) {
  // B's columns are numbered without gaps, so that one sum for each is affordable however wide it is.
  std::vector<i64> used = b.column;
  std::ranges::sort(used);
  used.erase(std::unique(used.begin(), used.end()), used.end());
  std::vector<i64> numbers(b.size());
  std::ranges::transform(b.column, numbers.begin(),
                         [&](i64 column) { return std::ranges::lower_bound(used, column) - used.begin(); });

  const std::vector<i64> starts = row_starts(b);
  Expected c{{a.rows, b.columns}};
  std::vector<Sum> sums(used.size());
  std::vector<i64> touched;
  for (i64 left = 0; left < a.size(); ++left) {
    for (i64 right = starts[a.column[left]]; right < starts[a.column[left] + 1]; ++right) {
      if (sums[numbers[right]].terms == 0) touched.push_back(numbers[right]);
      sums[numbers[right]].add(static_cast<long double>(a.values[left]) * b.values[right]);
    }
    if (left + 1 < a.size() && a.row[left + 1] == a.row[left]) continue;
    std::ranges::sort(touched);
    for (const i64 number : touched) std::exchange(sums[number], {}).write(c, a.row[left], used[number]);
    touched.clear();
  }
  return c;
}

Expected dense_product(double alpha, const Entries& a, const Entries& x, double beta, const Entries& y) {
  const std::vector<i64> starts = row_starts(a);
  Expected result{{a.rows, x.columns}};
  for (i64 row = 0; row < a.rows; ++row) {
    for (i64 column = 0; column < x.columns; ++column) {
      Sum sum;
      for (i64 at = starts[row]; at < starts[row + 1] && alpha != 0; ++at)
        sum.add(static_cast<long double>(alpha) * a.values[at] * x.values[a.column[at] * x.columns + column]);
      if (beta != 0) sum.add(static_cast<long double>(beta) * y.values[row * x.columns + column]);
      sum.write(result, row, column);
    }
  }
  return result;
}

std::optional<std::string> compare(const Entries& found, const Expected& expected, double rounding) {
  const Entries& wanted = expected.entries;
  for (i64 at = 0; at < std::min(found.size(), wanted.size()); ++at) {
    if (found.row[at] == wanted.row[at] && found.column[at] == wanted.column[at]) continue;
    return fmt::format("entry {} of {} is at ({}, {}), but entry {} of {} belongs at ({}, {})", at,
                       found.size(), found.row[at], found.column[at], at, wanted.size(), wanted.row[at],
                       wanted.column[at]);
  }
  if (found.size() != wanted.size())
    return fmt::format("{} entries, where there should be {}", found.size(), wanted.size());

  i64 wrong = 0;
  double worst = 0;
  double worst_relative = 0;
  std::string first;
  for (i64 at = 0; at < wanted.size(); ++at) {
    const double error =
        std::hypot(found.real(at) - wanted.real(at), found.imaginary(at) - wanted.imaginary(at));
    if (error <= rounding * expected.slack[at]) continue;
    const double measured = std::isnan(error) ? HUGE_VAL : error;
    worst = std::max(worst, measured);
    worst_relative = std::max(worst_relative, measured / std::hypot(wanted.real(at), wanted.imaginary(at)));
    if (wrong++ < 4)
      first += fmt::format("\n({}, {}) is {}, but should be {}", wanted.row[at], wanted.column[at],
                           found.real(at), wanted.real(at));
  }
  if (wrong == 0) return std::nullopt;
  return fmt::format(
      "{} of {} elements wrong ({:.3g} %); worst absolute error {:g}, worst relative error {:g}{}", wrong,
      wanted.size(), 100.0 * static_cast<double>(wrong) / static_cast<double>(wanted.size()), worst,
      worst_relative, first);
}

}  // namespace tilesmith
