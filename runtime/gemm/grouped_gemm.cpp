#include "runtime/gemm/grouped_gemm.hpp"

#include <deque>
#include <set>

#include "runtime/gemm/gemm.hpp"
#include "runtime/gemm/gemm_overlap.hpp"
#include "runtime/gemm/product_argument.hpp"
#include "runtime/library/enqueue.hpp"
#include "runtime/model/realignment.hpp"

namespace tilesmith {
namespace {

struct Group {
  Group(const Table& table, const LibraryFor& library_for, const tsm_gemm_args* args,
        std::optional<Solution> forced, Stream stream)
      : call(args, table),
        library(library_for(call)),
        planned(library, call, forced),
        kernel(planned.kernel_name()) {
    call.require_pointers();
    planned.prepare(stream);
  }
  Group(const Group&) = delete;
  Group& operator=(const Group&) = delete;

  GemmCall call;
  Library& library;
  PlannedGemm planned;
  std::string_view kernel;
};

std::deque<Group> checked_groups(const Table& table, const LibraryFor& library_for,
                                 const tsm_gemm_args* groups, i64 count, std::optional<Solution> forced,
                                 Stream stream) {
  require_range("count", count, 0, most_grouped_calls);
  if (groups == nullptr && count > 0) refuse_argument("groups is null");
  std::deque<Group> checked;
  for (i64 index = 0; index < count; ++index) {
    try {
      // The array is as the caller compiled it. The first group's check vouches for its size.
      const auto* args =
          static_cast<const tsm_gemm_args*>(pointer_to(address_of(groups) + index * groups->size));
      if (args->size != groups->size) refuse_argument("its size differs from the first group's");
      checked.emplace_back(table, library_for, args, forced, stream);
    } catch (const Error& error) {
      throw Error(error.status(), "group " + std::to_string(index) + ": " + error.what());
    }
  }
  std::vector<const GemmCall*> calls;
  calls.reserve(checked.size());
  for (const Group& group : checked) calls.push_back(&group.call);
  require_no_overlap_between(calls);
  return checked;
}

// Products that one kernel takes together.
struct SharedLaunch {
  Library& library;
  Solution solution;
  std::vector<const GemmCall*> calls;

  void enqueue(Stream stream) const {
    Enqueue enqueue(library, calls.front()->most_blocks, solution.dependent_launch, stream);
    tsm::Products<tsm::most_groups> products{};
    i64 units = 0;
    for (const GemmCall* call : calls) {
      const tsm::Product& product = products.items[products.count++] =
          product_argument(library, *call, {solution, {}});
      units += product.schedule.units;
      call->allow(enqueue, 0);
    }
    enqueue.clusters(solution.kernel, units, products);
  }
};

// Nothing if no kernel takes them together. Otherwise that kernel is loaded.
std::optional<SharedLaunch> shared_launch(std::span<Group* const> groups, std::optional<Solution> forced) {
  if (groups.size() == 1) return std::nullopt;
  Library& library = groups.front()->library;
  std::vector<const GemmCall*> calls;
  for (const Group* group : groups) calls.push_back(&group->call);
  const std::vector<const GemmRequest*> requests(calls.begin(), calls.end());
  const std::optional<Solution> solution = forced ? forced : library.selector().select_for_group(requests);
  if (!solution || !library.selector().tiling_of(*solution).type.grouped) return std::nullopt;
  library.loaded(solution->kernel);
  for (Group* group : groups) group->kernel = library.table().kernels[solution->kernel].name;
  return SharedLaunch{library, *solution, std::move(calls)};
}

}  // namespace

GroupedRun grouped_gemm(Library& library, const tsm_gemm_args* groups, i64 count, Stream stream,
                        std::optional<Solution> forced) {
  const auto always = [&](const GemmCall& /*call*/) -> Library& { return library; };
  return grouped_gemm(library.table(), always, groups, count, stream, forced);
}

GroupedRun grouped_gemm(const Table& table, const LibraryFor& library_for, const tsm_gemm_args* groups,
                        i64 count, Stream stream, std::optional<Solution> forced) {
  std::deque<Group> checked = checked_groups(table, library_for, groups, count, forced, stream);
  std::vector<Group*> alone;
  std::map<std::tuple<ProblemType, int, Library*>, std::vector<Group*>> alike;
  for (Group& group : checked) {
    const GemmCall& call = group.call;
    const bool runs_alone = call.d.is_empty() || !call.has_product() || call.pinned_kernel != nullptr ||
                            call.epilogue_kind == EpilogueKind::custom || realignment_bytes(call) != 0 ||
                            call.type.formats.are_quantised() || call.type.routed || call.type.quantises_d ||
                            call.type.pattern != Pattern::whole ||
                            (forced && group.planned.choice().division.needs_reduction());
    ProblemType type = call.type.as_stored();
    type.epilogue = {};  // a grouped kernel has the general one
    (runs_alone ? alone : alike[{type, call.most_blocks, &group.library}]).push_back(&group);
  }
  std::vector<SharedLaunch> shared;
  for (const auto& [kind, members] : alike) {
    const std::size_t capacity = members.front()->library.target().most_groups();
    for (std::size_t first = 0; first < members.size(); first += capacity) {
      const auto some = std::span(members).subspan(first, std::min(capacity, members.size() - first));
      if (std::optional<SharedLaunch> launch = shared_launch(some, forced)) {
        shared.push_back(std::move(*launch));
      } else {
        alone.insert(alone.end(), some.begin(), some.end());
      }
    }
  }
  for (const Group* group : alone) group->planned.load_product();

  std::set<u64> cleared;
  for (const Group& group : checked) {
    if (cleared.insert(group.call.scalars.amax.address).second) group.planned.clear_amax(stream);
  }
  for (const Group* group : alone) group->planned.enqueue(stream);
  for (const SharedLaunch& launch : shared) launch.enqueue(stream);
  for (const Group& group : checked) group.planned.finish(stream);

  GroupedRun run{static_cast<int>(shared.size()), std::vector<std::string_view>(checked.size())};
  std::ranges::transform(checked, run.kernels.begin(), &Group::kernel);
  return run;
}

}  // namespace tilesmith
