#include "tools/operations/gemm/bench/selection.hpp"

#include <fmt/core.h>

#include "generator/families/target.hpp"
#include "runtime/library/selector.hpp"
#include "tools/harness/timing.hpp"

namespace tilesmith {
namespace {

constexpr int calls_per_shape = 1000;

// With a `growth` of 0, the same call again and again.
double selection_microseconds(const Selector& selector, Problem problem, i64 growth) {
  std::vector<GemmRequest> calls;
  for (int i = 0; i < calls_per_shape; ++i) {
    problem.shape.n += growth;
    calls.push_back(problem.request(Family::quantised));
  }
  return microseconds_of([&] {
           for (const GemmRequest& call : calls) selector.select(call);
         }) /
         calls_per_shape;
}

}  // namespace

void time_selection(const fs::path& library, const ShapeList& list) {
  Table table;
  std::optional<Selector> selector;
  const double opening = microseconds_of([&] {
    table = read_table(library);
    selector.emplace(table, Card{find_target(table.target).multiprocessors});
  });
  fmt::print("opening {} kernels and {} tuned shapes: {:.1f} ms\n", table.kernels.size(), table.tuned.size(),
             opening / 1000);
  for (const auto& [kind, growth] : {std::pair{"repeated", 0}, {"new", 1}}) {
    std::vector<double> times;
    for (const ShapeList::Row& row : list.rows) {
      if (row.problem && !selector->solutions_for(row.problem->type()).empty())
        times.push_back(selection_microseconds(*selector, *row.problem, growth));
    }
    if (times.empty()) throw std::invalid_argument("the library has no kernel for any of these shapes");
    fmt::print("choosing for a {} shape: {:.3f} us, and at most {:.3f}, over {} shapes\n", kind,
               median(times), std::ranges::max(times), times.size());
  }
}

}  // namespace tilesmith
