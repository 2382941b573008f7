// A family of kernels: the rules that accept a candidate, and the arithmetic that derives the rest.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "generator/config/parameters.hpp"
#include "generator/families/target.hpp"

namespace tilesmith {

struct Rule {
  std::string_view name;
  std::string_view reason;
};

inline constexpr Rule registers_rule{"registers", "the tile's sums do not fit the registers"};
inline constexpr Rule multicast_share{"multicast-share",
                                      "each block of a cluster must fetch whole groups of 8 lines"};
inline constexpr Rule shared_memory_rule{"shared-memory", "the pipeline stages do not fit shared memory"};

// All that is needed to render, compile and launch a kernel.
struct KernelPlan {
  Kernel kernel;
  std::string template_file;
  std::string values;  // JSON, for the template
};

// Its functions take a type as the family reads it.
class KernelFamily {
 public:
  virtual bool takes(const ProblemType& type, const Target& target) const = 0;

  // Moves each value to the nearest legal one, and fills in those that follow from the others.
  // `wanted` has a tile, a depth and a cluster, and a type that the family takes.
  virtual Parameters legalise(const ProblemType& type, Parameters wanted, const Target& target) const = 0;

  // Legalised parameters leave out some values that they imply, and so does a kernel's name.
  virtual Parameters spelled_out(const ProblemType& type, const Parameters& chosen,
                                 const Target& target) const;

  // The first rule that legalised parameters break, if any.
  virtual const Rule* broken_rule(const ProblemType& type, const Parameters& chosen,
                                  const Target& target) const = 0;

  // Whether such a kernel lacks nothing but registers, and can still be built.
  virtual bool only_spills(const ProblemType& type, const Parameters& chosen, const Target& target) const;

  // Whether it can take the rows of A's two halves in turns, which a compiled epilogue that gates them needs.
  virtual bool interleaves_halves(const ProblemType& type, const Parameters& wanted) const;
  bool compiles_epilogue(const ProblemType& type, const Parameters& wanted) const {
    return type.epilogue.gating() != Gating::halves || type.indexed || interleaves_halves(type, wanted);
  }

  // Whether the kernel itself quantises D, for a type that asks for that.
  virtual bool quantises_d(const ProblemType& type, const Parameters& chosen) const;

  // tiling_of() and plan_kernel() add the epilogue to these.
  virtual Tiling tiling(const ProblemType& type, const Parameters& chosen) const = 0;
  virtual KernelPlan plan(const ProblemType& type, const Parameters& chosen, const Target& target) const = 0;

  // By key, the values that stand in for its searched or its refining ones.
  using Searches = std::map<std::string, std::vector<std::string>>;
  virtual const Searches& searches(bool is_refining) const;

 protected:
  ~KernelFamily() = default;
};

const KernelFamily& wgmma_family();
const KernelFamily& transposing_family();
const KernelFamily& bf16x6_family();
const KernelFamily& quantised_family();
const KernelFamily& dmma_family();
const KernelFamily& mx_family();
const KernelFamily& mma_family();
const KernelFamily& amd_mma_family();
const KernelFamily& bitmap_family();
const KernelFamily& thin_family();
const KernelFamily& simt_family();
std::span<const KernelFamily* const> all_families();
const KernelFamily& family_of(const Parameters& chosen, const Target& target);

// What a launch needs to know of a kernel. That is alike for every target.
Tiling tiling_of(const ProblemType& type, const Parameters& chosen);

KernelPlan plan_kernel(const ProblemType& type, const Parameters& chosen, const Target& target);

// The first that takes the type, companions aside: simt, if the target has no matrix instruction for it.
Family usual_family(const ProblemType& type, const Target& target);

// family_input_output_layout, FAST, GROUPED, ROUTED, INDEXED, TOKENS and the codings if they apply, then each
// parameter's tag and value. In the layout, a compressed operand has its format's letter, and X is one of any
// transpose. A compiled epilogue has a digest of its expression.
std::string kernel_name(const ProblemType& given, const Parameters& chosen);

// Those that a GEMM kernel was built with.
Parameters parameters_of(const Kernel& kernel);

// The entry of `legal`, which ascends, whose ratio to `wanted` is nearest to 1.
int nearest_legal(int wanted, std::initializer_list<int> legal);

// Clusters of more than 8 blocks are not portable.
Extent legal_cluster(Extent wanted);

// At least 2, even if they do not fit.
template <class Geometry>
int stages_that_fit(const Geometry& geometry, int most, const Target& target) {
  while (most > 2 && geometry.shared_bytes(most) > target.shared_bytes) --most;
  return most;
}

}  // namespace tilesmith
