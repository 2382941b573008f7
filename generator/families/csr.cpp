#include "generator/families/csr.hpp"

#include <fmt/core.h>

#include "support/files.hpp"

namespace tilesmith {
namespace {

using csr::Geometry;
using csr::Step;

constexpr Rule tables_rule{"shared-memory",
                           "the tile, the hash tables or the bitmap do not fit shared memory"};

// Each template describes its own layout.
int own_shared_bytes(const csr::KernelId& id) {
  const Geometry& sizes = id.geometry;
  const int value_bytes = id.type ? bytes_of(*id.type) : 0;
  switch (id.step) {
    case Step::sort:
      return 4 * (Geometry::digits + 1) + 2 * Geometry::spread(Geometry::digits * sizes.threads);
    case Step::spmv:
      return value_bytes * Geometry::spread(sizes.tile()) + 4 * (1 + sizes.tile() / Geometry::short_row);
    case Step::warp_hash:
    case Step::block_hash: return (4 + value_bytes) * sizes.hash_slots(sizes.threads, id.type.has_value());
    case Step::bitmap: return (id.type ? 8 : 4) * Geometry::spread(sizes.window_words());
    default: return 0;
  }
}

bool fits(const csr::Suite& suite, const Target& target) {
  return std::ranges::all_of(suite.kernels(), [&](const csr::KernelId& id) {
    return Geometry::exchange_bytes + own_shared_bytes(id) <= target.shared_bytes;
  });
}

}  // namespace

std::string CsrCase::description() const { return describe(settings_of(problem)) + " " + kernel(); }

std::string CsrCase::id() const { return digest(description()).substr(0, 12); }

std::vector<CsrCase> expand_csr_cases(const Config& config, const Target& target) {
  std::vector<CsrCase> cases;
  for (const CsrBlock& block : config.csr_blocks) {
    bool has_legal = false;
    for (const CsrProblem& problem : block.problems) {
      for (const CsrParameters& candidate : block.candidates) {
        CsrCase& each = cases.emplace_back(CsrCase{block.place, problem, candidate});
        if (!fits(each.suite(), target)) each.rejected = &tables_rule;
        has_legal = has_legal || each.rejected == nullptr;
      }
    }
    if (!has_legal)
      throw InputError(block.place,
                       fmt::format("no candidate is legal on {}: {}", target.name, tables_rule.reason));
  }
  return cases;
}

KernelPlan csr_kernel_plan(const csr::KernelId& id) {
  KernelPlan plan;
  plan.kernel.name = id.name();
  plan.kernel.threads = id.geometry.threads;
  plan.kernel.shared_bytes = Geometry::exchange_bytes + own_shared_bytes(id);
  const bool is_hash = id.step == Step::warp_hash || id.step == Step::block_hash;
  plan.template_file = fmt::format("csr/{}.cu.j2", is_hash ? "hash" : name_of(id.step));
  plan.values = fmt::format(
      R"({{"name": "{}", "step": "{}", "threads": {}, "items": {}, "value": "{}", "index": "{}"}})",
      plan.kernel.name, name_of(id.step), id.geometry.threads, id.geometry.items,
      id.type ? name_of(*id.type) : "", id.index_bits != 0 ? fmt::format("i{}", id.index_bits) : "");
  return plan;
}

}  // namespace tilesmith
