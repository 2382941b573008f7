#pragma once

#include <map>

#include "runtime/library/table.hpp"
#include "runtime/model/card.hpp"
#include "runtime/model/costs/cost_model.hpp"

namespace tilesmith {

// A solution, settled for one call.
struct Choice {
  Solution solution;
  Division division;
};

// Chooses a solution: the tuned one for this very shape, else the one that the cost model likes best.
// simt takes every call of its types, so only a type that the library was not made for finds none.
class Selector {
 public:
  // The table must outlive this. Of two tuned entries for one shape, that of this card counts, or else the
  // later.
  Selector(const Table& table, Card card);

  const Card& card() const { return card_; }

  // For a call with a quantised operand: the best family that the library and the workspace allow. The calls
  // below take the request as that one reads it.
  Family reader_of(const GemmRequest& call) const;

  // Throws TSM_NOT_SUPPORTED. Each thread remembers its recent answers.
  Choice select(const GemmRequest& call) const;

  // The same among one kernel's solutions, for a call that is pinned to it. Throws as complete() does.
  Choice select_on(int kernel, const GemmRequest& call) const;

  // Throws TSM_NOT_SUPPORTED if the solution's kernel cannot take the call.
  Choice complete(const Solution& solution, const GemmRequest& call) const;

  // The best that is of no companion family, with its copies taken as free.
  std::optional<Choice> select_usual(const GemmRequest& call) const;

  // Whether this very shape's winner does without the copies that other kernels need.
  bool is_tuned_in_place(const GemmRequest& call) const;

  // The best grouped kernel for calls of one type and cap that need no copy; nothing if there is none.
  std::optional<Solution> select_for_group(std::span<const GemmRequest* const> calls) const;

  const Tiling& tiling_of(const Solution& solution) const { return *table_.kernels[solution.kernel].tiling; }

  // What select() works from. `copy_bytes` is the call's realignment_bytes().
  const Solution* tuned_for(const GemmRequest& call, std::string_view only_kernel = {}) const;
  std::span<const Solution> solutions_for(const ProblemType& type) const;
  bool has_indexed_kernel(const GemmRequest& call) const;  // for an indexed call, with its expression
  const char* obstacle(const Solution& solution, const GemmRequest& call,
                       u64 copy_bytes) const;  // null if there is none
  Estimate cost(const Solution& solution, const GemmRequest& call, u64 copy_bytes) const;

 private:
  // Each list has the solutions of simt last.
  struct Offers {
    std::vector<Solution> general;
    std::map<Gating, std::vector<Solution>> for_expressions;  // those too, and the interpreted ones
    std::map<Epilogue, std::vector<Solution>> compiled;       // all those too
  };

  const Solution* tuned_unless_capped(const GemmRequest& call, std::string_view only_kernel = {}) const;
  bool may_stand_in(const TunedShape& tuned, const GemmRequest& call, bool is_pinned) const;
  int multiprocessors_for(const GemmRequest& call) const {
    return std::min(card_.multiprocessors, call.most_blocks);
  }
  Estimate cost(const Solution& solution, const GemmRequest& call, const CallProfile& profile, u64 copy_bytes,
                double to_beat) const;
  void require_suitable(const Solution& solution, const GemmRequest& call, u64 copy_bytes) const;
  template <class Admits>
  std::optional<Choice> cheapest(const GemmRequest& call, const CallProfile& profile, u64 copy_bytes,
                                 Admits admits) const;
  Choice choose(const GemmRequest& call, const CallProfile& profile, u64 copy_bytes) const;

  const Table& table_;
  Card card_;
  std::unique_ptr<const CostConstants> constants_;  // the table's, with the card's own memory
  u64 identity_;                                    // no other selector ever has it
  std::vector<std::optional<KernelCost>> costs_;    // by kernel
  std::map<ProblemType, Offers> solutions_;         // by the type that they serve
  std::vector<const TunedShape*> tuned_;            // by shape
};

}  // namespace tilesmith
