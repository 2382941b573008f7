#include "tools/harness/mismatch.hpp"

#include <fmt/format.h>

#include <set>

namespace tilesmith {
namespace {

constexpr std::size_t shown = 4;

template <class Items, class Show>
std::string some_of(const Items& items, i64 total, const std::string& plural, const Show& show) {
  if (std::ssize(items) == total)
    return total == 1 ? "the only one of the " + plural : fmt::format("all {} {}", total, plural);
  std::vector<std::string> first;
  for (auto item = items.begin(); item != items.end() && first.size() < shown; ++item)
    first.push_back(show(*item));
  return fmt::format("{} of {} {} ({}{})", items.size(), total, plural, fmt::join(first, ", "),
                     items.size() > shown ? ", ..." : "");
}

}  // namespace

std::string describe_mismatch(const std::vector<double>& got,
                              const std::vector<tsm::oracle::Bounded>& expected, const tsm::oracle::View& d,
                              Extent tile) {
  const int parts = tsm::oracle::parts_of(d.type);
  i64 wrong = 0;
  i64 not_numbers = 0;
  double worst_absolute = 0;
  double worst_relative = 0;
  bool only_m_edge = true;
  bool only_n_edge = true;
  bool only_edges = true;
  std::set<i64> batches;
  std::set<std::pair<i64, i64>> tiles;
  std::string examples;
  for (i64 index = 0; index < std::ssize(got); ++index) {
    if (tsm::oracle::is_right(got[index], expected[index], d.type)) continue;
    const auto [batch, m, n] = d.position(index / parts);
    const double error = std::abs(got[index] - expected[index].value);
    not_numbers += std::isnan(got[index]) ? 1 : 0;
    worst_absolute = std::fmax(worst_absolute, error);
    if (expected[index].value != 0)
      worst_relative = std::fmax(worst_relative, error / std::abs(expected[index].value));
    batches.insert(batch);
    tiles.emplace(m / tile.m, n / tile.n);
    const bool in_m_edge = m / tile.m == d.rows / tile.m;
    const bool in_n_edge = n / tile.n == d.columns / tile.n;
    only_m_edge &= in_m_edge;
    only_n_edge &= in_n_edge;
    only_edges &= in_m_edge || in_n_edge;
    if (wrong++ < static_cast<i64>(shown)) {
      examples += fmt::format("\n(m {}, n {}, batch {}{}): got {}, expected {} within {:.3g}", m, n, batch,
                              parts == 1       ? ""
                              : index % 2 == 0 ? ", real"
                                               : ", imaginary",
                              got[index], expected[index].value, expected[index].error);
    }
  }

  const i64 tile_count = ceil_div<i64>(d.rows, tile.m) * ceil_div<i64>(d.columns, tile.n);
  const char* edges = std::ssize(tiles) == tile_count ? ""
                      : only_m_edge && only_n_edge    ? ", only in the partial corner tile"
                      : only_m_edge                   ? ", only at the edge of M"
                      : only_n_edge                   ? ", only at the edge of N"
                      : only_edges                    ? ", only at the edges"
                                                      : "";
  return fmt::format(
      "{} of {} elements wrong ({:.3g} %){}; worst absolute error {:.6g}, worst relative error {:.3g}\nin "
      "{}, and {}{}{}",
      wrong, got.size(), 100.0 * static_cast<double>(wrong) / static_cast<double>(got.size()),
      not_numbers > 0 ? fmt::format(", {} of them NaN or never written", not_numbers) : "", worst_absolute,
      worst_relative,
      some_of(batches, std::ssize(got) / parts / d.rows / d.columns, "batches",
              [](i64 batch) { return std::to_string(batch); }),
      some_of(tiles, tile_count, "tiles",
              [](const auto& at) { return fmt::format("[{}, {}]", at.first, at.second); }),
      edges, examples);
}

}  // namespace tilesmith
