// A family of kernels: the rules that accept a candidate, and the arithmetic that derives the rest.
#pragma once

#include <span>

#include "generator/config/parameters.hpp"
#include "generator/families/target.hpp"
#include "runtime/core/table.hpp"

namespace tilesmith {

struct Rule {
  std::string_view name;
  std::string_view reason;
};

// All that is needed to render, compile and launch a kernel.
struct KernelPlan {
  Kernel kernel;
  std::string template_file;
  std::string values;  // JSON, for the template
};

class KernelFamily {
 public:
  // Moves each value to the nearest legal one, and fills in those that follow from the others.
  // `wanted` has a tile, a depth and a cluster.
  virtual Parameters legalise(const ProblemType& type, Parameters wanted, const Target& target) const = 0;

  // The first rule that legalised parameters break, if any.
  virtual const Rule* broken_rule(const ProblemType& type, const Parameters& chosen,
                                  const Target& target) const = 0;

  virtual Tiling tiling(const ProblemType& type, const Parameters& chosen) const = 0;
  virtual KernelPlan plan(const ProblemType& type, const Parameters& chosen) const = 0;

 protected:
  ~KernelFamily() = default;
};

const KernelFamily& wgmma_family();
const KernelFamily& simt_family();
const KernelFamily& family_of(const Parameters& chosen);

// family_input_output_layout, then each parameter's tag and value. In the layout, S is a 2:4 operand and
// X one of any transpose.
std::string kernel_name(const ProblemType& type, const Parameters& chosen);

// The entry of `legal`, which ascends, whose ratio to `wanted` is nearest to 1.
int nearest_legal(int wanted, std::initializer_list<int> legal);

// What a library needs beside its GEMM kernels, to serve this type.
std::vector<KernelPlan> helper_plans(const ProblemType& type);

}  // namespace tilesmith
