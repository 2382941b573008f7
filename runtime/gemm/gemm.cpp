#include "runtime/gemm/gemm.hpp"

#include "runtime/formats/tokens.hpp"
#include "runtime/gemm/expression_argument.hpp"
#include "runtime/gemm/finishing.hpp"
#include "runtime/gemm/indexed_call.hpp"
#include "runtime/gemm/product_argument.hpp"
#include "runtime/gemm/realign.hpp"

namespace tilesmith {
namespace {

constexpr Shape origin{0, 0, 0, 0};

// Null if the call's kernel reads its operands as they are.
std::unique_ptr<const GemmCall> call_as_read(const Library& library, const GemmCall& call,
                                             std::optional<Solution> forced) {
  if (!call.has_product() || call.d.is_empty()) return nullptr;
  if (!forced && call.pinned_kernel != nullptr) forced = {library.pinned(call.pinned_kernel)};
  if (forced && library.selector().tiling_of(*forced).type.indexed && !call.type.indexed) {
    auto indexed = std::make_unique<GemmCall>(call);
    index_matrices(*indexed);
    return indexed;
  }
  if (!call.type.formats.are_quantised()) return nullptr;
  const Family family =
      forced ? library.selector().tiling_of(*forced).family : library.selector().reader_of(call);
  if (call.type.as_read_by(family).formats == call.type.formats) return nullptr;
  auto decoding = std::make_unique<GemmCall>(call);
  decoding->read_by(family);
  return decoding;
}

}  // namespace

PlannedGemm::PlannedGemm(Library& library, const GemmCall& given, std::optional<Solution> forced)
    : library_(library),
      as_read_(call_as_read(library, given, forced)),
      call_(as_read_ ? *as_read_ : given),
      part_(given.shape) {
  const GemmCall& call = call_;
  if (!call.gradient.is_empty()) library.helper(Helper::sum_rows, call.type);
  if (call.type.quantises_d) library.helper(Helper::quantise_tokens, {});
  if (call.d.is_empty()) return;
  if (!call.has_product()) {
    if (!call.changes_nothing()) library.helper(finisher_of(call), call.type);
    return;
  }
  const Selector& selector = library.selector();
  const auto choose = [&](const GemmCall& some) {
    choice_ = forced                          ? selector.complete(*forced, some)
              : call.pinned_kernel != nullptr ? selector.select_on(library.pinned(call.pinned_kernel), some)
                                              : selector.select(some);
  };
  if (call.type.indexed) {
    choose(call);
    return;
  }
  for (const Scratch scratch : {Scratch::copies_and_sums, Scratch::sums, Scratch::copies}) {
    const bool has_second_pass = scratch != Scratch::copies;
    if (has_second_pass && call.epilogue_kind != EpilogueKind::custom) continue;
    const Shape part = part_that_fits(call, scratch);
    if (part == call.shape) continue;
    if (!forced && call.pinned_kernel == nullptr && selector.is_tuned_in_place(call)) break;
    GemmCall first = call.part(origin, part);
    choose(first);
    if (has_second_pass ? choice_.division.has_second_pass : needs_copies()) {
      // D is quantised after its last part.
      if (std::exchange(first.type.quantises_d, false)) choose(first);
      part_ = part;
      return;
    }
  }
  choose(call);
}

const std::string& PlannedGemm::kernel_name() const {
  static const std::string none;
  if (call_.changes_nothing()) return none;
  const int kernel =
      call_.has_product() ? choice_.solution.kernel : library_.helper(finisher_of(call_), call_.type);
  return library_.table().kernels[kernel].name;
}

u64 PlannedGemm::workspace_size() const {
  if (call_.d.is_empty() || !call_.has_product()) return 0;
  const u64 bytes = WorkPlan(library_.selector().tiling_of(choice_.solution), part_, call_.type.pattern)
                        .workspace_bytes(choice_.division) +
                    (needs_copies() ? realignment_bytes(call_.part(origin, part_)) : 0);
  return bytes > 0 ? bytes + workspace_alignment : 0;
}

void PlannedGemm::prepare(Stream stream) const {
  if (call_.scalars.amax) load(Helper::clear);
  if (!call_.gradient.is_empty()) load(Helper::sum_rows);
  if (quantises_afterwards()) load(Helper::quantise_tokens);
  if (!call_.has_product() || call_.d.is_empty()) return;
  if (call_.compressed_a) call_.compressed_a.require_match("a", library_, stream);
  if (call_.compressed_b) call_.compressed_b.require_match("b", library_, stream);
}

void PlannedGemm::load_product() const {
  if (call_.changes_nothing()) return;
  if (!call_.has_product()) return load(finisher_of(call_));
  library_.loaded(choice_.solution.kernel);
  // A smaller part at the edge may split K where the first does not.
  if (choice_.division.needs_reduction() || part_ != call_.shape) {
    load(finisher_of(call_));
    if (finisher_of(call_) == Helper::interpret) load(Helper::interpret_wide);
  }
  if (!needs_copies()) return;
  for (const Side side : both_sides) {
    if (OperandCopy(call_, side).is_needed()) load(realignment_helper(call_, side));
  }
}

void PlannedGemm::clear_amax(Stream stream) const {
  if (!call_.scalars.amax) return;
  Enqueue enqueue(library_, call_.most_blocks, true, stream);
  enqueue.allow({"amax", call_.scalars.amax.address, sizeof(float), true});
  enqueue.over(library_.helper(Helper::clear, call_.type), 1, call_.scalars.amax);
}

bool PlannedGemm::quantises_afterwards() const {
  return call_.type.quantises_d && (call_.d.is_empty() || !call_.has_product() ||
                                    !library_.selector().tiling_of(choice_.solution).type.quantises_d);
}

void PlannedGemm::finish(Stream stream) const {
  sum_bias_gradient(stream);
  if (!quantises_afterwards()) return;
  quantise_tokens(library_, {library_, call_.most_blocks, true, stream}, call_.d_as_tokens(), call_.d,
                  call_.quantised_d);
}

void PlannedGemm::sum_bias_gradient(Stream stream) const {
  const Matrix& sums = call_.gradient;
  if (sums.is_empty()) return;
  const tsm_operand of = call_.gradient_of;
  const tsm::StoredOperand matrix = of == TSM_OPERAND_A   ? call_.a.as_stored(call_.type.k_major(Side::a))
                                    : of == TSM_OPERAND_B ? call_.b.as_stored(call_.type.k_major(Side::b))
                                                          : call_.d.as_stored(false);
  const tsm::RowSums job{matrix, sums.inner, of == TSM_OPERAND_D ? call_.shape.n : call_.shape.k, sums.batch,
                         Vector{sums}.as_argument()};
  Enqueue enqueue(library_, call_.most_blocks, true, stream);
  call_.allow(enqueue, 0);
  enqueue.clusters(library_.helper(Helper::sum_rows, call_.type),
                   ceil_div<i64>(job.rows, tsm::RowSums::block_rows) * job.batches, job);
}

void PlannedGemm::multiply(const GemmCall& part, const Choice& choice, Stream stream) const {
  const Solution& solution = choice.solution;
  const Tiling& tiling = library_.selector().tiling_of(solution);
  const GemmCall call = needs_copies() ? realign(library_, part, solution.dependent_launch, stream) : part;
  Enqueue enqueue(library_, call.most_blocks, solution.dependent_launch, stream);
  call.allow(enqueue, WorkPlan(tiling, call.shape, call.type.pattern).workspace_bytes(choice.division));

  // The parameters of all kernels start alike, and each takes as much as it has.
  union {
    tsm::Products<1, tsm::InterpretedProduct> products;
    tsm::Products<1, tsm::TokenProduct> quantising;
    tsm::Products<1, tsm::TensorProduct> indexed;
    tsm::Products<tsm::most_groups> longest;
  };
  products.count = 1;
  tsm::InterpretedProduct& product = products.items[0];
  static_cast<tsm::Product&>(product) = product_argument(library_, call, choice);
  if (tiling.type.indexed) {
    add_indexing(indexed.items[0], call, tiling, choice.division);
  } else if (!tiling.is_general()) {
    add_expression(product, call, tiling.epilogue_kernel == EpilogueKernel::interpreted);
    if (tiling.type.quantises_d) {
      quantising.items[0].buffer = token_buffer(enqueue, call.d_as_tokens(), call.quantised_d);
    } else if (tiling.d_box.inner != 0 && !choice.division.is_split()) {
      add_maps(product, library_, call, tiling, solution.cache_hints);
    }
  }
  const int units = product.schedule.units - choice.division.workers;
  enqueue.clusters(solution.kernel, ceil_div(units, tiling.units_per_cluster()), products);
  if (choice.division.needs_reduction())
    finish_sums(library_, enqueue, call, product, choice.division, &tiling);
}

void PlannedGemm::enqueue(Stream stream) const {
  if (call_.changes_nothing()) return;
  if (!call_.has_product()) {
    Enqueue enqueue(library_, call_.most_blocks, true, stream);
    call_.allow(enqueue, 0);
    tsm::InterpretedProduct product{};
    product.epilogue = call_.epilogue();
    product.schedule.pattern = call_.type.pattern;
    product.schedule.has_real_diagonal = call_.has_real_diagonal;
    product.routing = call_.routing_argument(false);
    return finish_sums(library_, enqueue, call_, product, {.splits = 0}, nullptr);
  }
  if (part_ == call_.shape) return multiply(call_, choice_, stream);
  for (Shape start = origin; start.batch < call_.shape.batch; start.batch += part_.batch) {
    for (start.n = 0; start.n < call_.shape.n; start.n += part_.n) {
      for (start.m = 0; start.m < call_.shape.m; start.m += part_.m) {
        const GemmCall part = call_.part(start, part_);
        multiply(part, library_.selector().complete(choice_.solution, part), stream);
      }
    }
  }
}

void gemm(Library& library, const GemmCall& call, Stream stream, std::optional<Solution> forced) {
  call.require_pointers();
  const PlannedGemm planned(library, call, forced);
  planned.prepare(stream);
  planned.load_product();
  planned.clear_amax(stream);
  planned.enqueue(stream);
  planned.finish(stream);
}

u64 gemm_workspace_size(Library& library, GemmCall call, std::optional<Solution> forced) {
  call.workspace_bytes = largest_workspace;
  return PlannedGemm(library, call, forced).workspace_size();
}

}  // namespace tilesmith
