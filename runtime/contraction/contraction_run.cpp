#include "runtime/contraction/contraction_run.hpp"

#include "runtime/gemm/gemm.hpp"
#include "runtime/model/realignment.hpp"

namespace tilesmith {
namespace {

PlannedGemm planned_product(Library& library, const GemmCall& product, std::optional<Solution> forced) {
  const Selector& selector = library.selector();
  const bool is_taken =
      forced && product.has_product() &&
      std::ranges::count(selector.solutions_for(product.type), forced->kernel, &Solution::kernel) != 0 &&
      selector.obstacle(*forced, product, realignment_bytes(product)) == nullptr;
  return {library, product, is_taken ? forced : std::nullopt};
}

// A library has indexed kernels only if they were asked for.
template <class StepsFor>
std::vector<contraction::Step> served_steps(const LibraryFor& library_for, const ContractionCall& call,
                                            const StepsFor& steps_for) {
  std::vector<contraction::Step> steps = steps_for(call.whole);
  const bool is_wanted_anywhere = call.whole.is_indexed == true || suit_mma(steps);
  const auto lacks_kernel = [&](const contraction::Step& step) {
    const auto* const own = std::get_if<contraction::ProductStep>(&step);
    if (own == nullptr || !own->indexing) return false;
    const GemmCall product = call.product(*own);
    const Library& library = library_for(product);
    return !library.selector().has_indexed_kernel(product) ||
           !(library.target().runs_warp_specialised() || is_wanted_anywhere);
  };
  if (std::ranges::none_of(steps, lacks_kernel)) return steps;
  contraction::Contraction plain = call.whole;
  plain.is_indexed = false;
  return steps_for(plain);
}

}  // namespace

u64 contraction_workspace_size(const LibraryFor& library_for, const ContractionCall& call,
                               std::optional<Solution> forced) {
  u64 most = 0;
  for (const contraction::Step& step : served_steps(library_for, call, contraction::usual_steps_for)) {
    const auto* const own = std::get_if<contraction::ProductStep>(&step);
    if (own == nullptr) continue;
    GemmCall product = call.product(*own);
    product.workspace_bytes = largest_workspace;
    most =
        std::max(most, own->held + planned_product(library_for(product), product, forced).workspace_size());
  }
  return most > 0 ? most + workspace_alignment : 0;
}

PlannedContraction::PlannedContraction(LibraryFor library_for, ContractionCall call,
                                       std::optional<Solution> forced)
    : library_for_(std::move(library_for)), call_(std::move(call)), forced_(forced) {
  call_.require_pointers();
  steps_ = served_steps(library_for_, call_, [&](const contraction::Contraction& whole) {
    return steps_for(whole, call_.workspace, call_.workspace_bytes);
  });
  for (const contraction::Step& step : steps_) {
    if (const auto* const copy = std::get_if<contraction::CopyStep>(&step)) {
      permutations_.push_back(permutation_for(copy->copy));
      continue;
    }
    const GemmCall product = call_.product(std::get<contraction::ProductStep>(step));
    copying_library_ = &library_for_(product);
    planned_product(*copying_library_, product, forced_).load_product();
  }
  if (!permutations_.empty()) copying_library_->loaded(copying_library_->helper(Helper::permute, {}));
}

void PlannedContraction::enqueue(Stream stream, const Note& note) const {
  auto permutation = permutations_.begin();
  for (const contraction::Step& step : steps_) {
    if (const auto* const own = std::get_if<contraction::ProductStep>(&step)) {
      const GemmCall product = call_.product(*own);
      planned_product(library_for_(product), product, forced_).enqueue(stream);
      if (note) note(product);
      continue;
    }
    Enqueue enqueue(*copying_library_, call_.most_blocks, true, stream);
    call_.allow_copies(enqueue);
    enqueue.clusters(copying_library_->helper(Helper::permute, {}), permutation->tiles, *permutation);
    ++permutation;
  }
}

}  // namespace tilesmith
