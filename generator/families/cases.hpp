// From a config's problems and candidates to cases: one problem with one whole set of parameters.
#pragma once

#include <map>

#include "generator/config/config.hpp"
#include "generator/families/family.hpp"

namespace tilesmith {

struct Case {
  Place place;
  Problem problem;
  Parameters parameters;  // whole and legal, unless the case is rejected
  const Rule* rejected = nullptr;
  Parameters asked = {};    // what the config itself says
  double estimate = 0;      // in microseconds, by an H100's cost model
  int multiprocessors = 1;  // of the device that runs it, or else of the target's usual GPU

  std::string kernel() const;
  std::string family() const { return name_of(parameters.family.value()); }
  Tiling tiling() const { return tiling_of(problem.type(), parameters); }
  KernelPlan plan(const Target& target) const { return plan_kernel(problem.type(), parameters, target); }
  Parameters spelled_out(const Target& target) const {
    return family_of(parameters, target)
        .spelled_out(problem.type().as_read_by(parameters.family.value()), parameters, target);
  }

  // What the runtime will make of it, given all the workspace that it would like.
  Division division() const;
  ParametersInEffect in_effect() const;

  std::string description() const;  // the problem, the kernel and its launch arguments
  std::string id() const;           // a short digest of that
};

// The candidate with what it leaves out filled in as the cost model likes best.
Case default_case(const Problem& problem, const Parameters& candidate, const Target& target);

// The same, but nothing if the problem is not valid or a rule rejects the candidate.
std::optional<Case> legal_case(const Problem& problem, const Parameters& candidate, const Target& target);

// The same on each companion family that suits the problem, if the candidate says nothing of its main loop.
std::vector<Parameters> companion_candidates(const Problem& problem, Parameters candidate,
                                             const Target& target);

// The legal cases that a block without Parameters has for the problem.
std::vector<Case> default_cases(const Problem& problem, const Target& target);

// The candidate with every searched value of what it leaves out, cheapest first; if none is legal, one that
// is rejected.
std::vector<Case> searched_cases(const Problem& problem, const Parameters& candidate, const Target& target);

// The case with one key but the tile changed, for each searched or refining value of those that the config
// leaves out.
std::vector<Case> refined_cases(const Case& finalist, const Target& target);

// The kernel that takes every call of this type.
Parameters fallback_parameters(const ProblemType& type, const Target& target);

// All cases, without repeats, those of one problem together. Notes the values that it moves, and throws
// InputError for a block that has no legal candidate.
std::vector<Case> expand_cases(Config& config, const Target& target);

// How many cases each rule rejected, a line each.
std::vector<std::string> rejection_counts(const std::vector<Case>& cases);

}  // namespace tilesmith
