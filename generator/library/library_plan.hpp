#pragma once

#include "generator/families/cases.hpp"
#include "generator/families/csr/csr.hpp"
#include "runtime/library/table.hpp"

namespace tilesmith {

struct Calibration {
  CostConstants constants;
  std::map<std::string, double> paces;  // by kernel
  std::string gpu{surveyed_gpus.front().name};

  double pace_of(const std::string& kernel) const { return paces.contains(kernel) ? paces.at(kernel) : 1; }
};

// The kernels and the table of a library that is yet to be built.
class LibraryPlan {
 public:
  explicit LibraryPlan(Target target) : target_(std::move(target)) {}

  // Adds the kernel and the helpers that it needs.
  Solution add_kernel(const ProblemType& type, const Parameters& chosen);
  Solution add_kernel(const Case& each) { return add_kernel(each.problem.type(), each.parameters); }
  void add_kernels(const csr::Suite& suite);
  void add_kernel(const CsrCase& each) { add_kernels(each.suite()); }

  // Offers the kernel that takes every call of the type, and perhaps another with its epilogue compiled in.
  void add_fallbacks(const ProblemType& given, bool compiles_epilogue);

  // Offers the case's solution to the selector, with the kernel that takes whatever it cannot.
  void add_solution(const Case& each);
  void add_epilogue(const std::string& line);  // under its name, if it has one

  // Any operation brings the conversions too, which mend what it refuses.
  void add_solution(CsrCase each);

  // A winner of tuning also claims its own shape.
  void add_tuned(const Case& winner, const std::string& gpu = {});
  void add_tuned(const CsrCase& winner, const csr::RowStatistics& statistics);

  const Target& target() const { return target_; }
  const std::vector<KernelPlan>& kernels() const { return kernels_; }
  bool has_kernel(const std::string& name) const { return index_of_.contains(name); }

  std::set<Solution> solutions;
  std::vector<TunedShape> tuned;
  std::vector<csr::TunedMatrix> tuned_matrices;
  std::map<std::string, std::string, std::less<>> epilogues;  // definitions, by their names
  Calibration calibration;

 private:
  int add(KernelPlan plan);

  Target target_;
  std::vector<KernelPlan> kernels_;
  std::map<std::string, int> index_of_;
};

}  // namespace tilesmith
