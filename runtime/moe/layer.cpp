#include "runtime/moe/layer.hpp"

#include "runtime/formats/tokens.hpp"
#include "runtime/gemm/gemm.hpp"
#include "runtime/library/arguments.hpp"
#include "runtime/model/realignment.hpp"
#include "tsm/moe_arguments.h"

namespace tilesmith {
namespace {

constexpr const char* swiglu = "silu(first(acc)) * second(acc)";
constexpr i64 longest_token = 1 << 24;

DataType checked_layer_type(const char* name, tsm_type given) {
  const DataType type = checked_type(name, given);
  if (is_float16(type) || type == DataType::f32) return type;
  throw Error(TSM_NOT_SUPPORTED, std::string(name) + " is " + name_of(type) + ", and not f16, bf16 or f32");
}

// Returns the number of choices.
i64 check_sizes(const tsm_moe_args& args) {
  require_range("experts", args.experts, 1, tsm::most_experts);
  require_range("top", args.top, 0, tsm::most_experts);
  require_range("tokens", args.tokens, 0, most_routed_columns / std::max<i64>(args.top, 1));
  require_range("hidden", args.hidden, 0, longest_token);
  require_range("inner", args.inner, 0, longest_token);
  require_range("quantizes_tokens", args.quantizes_tokens, 0, 1);
  require_range("reserved", args.reserved, 0, 0);
  require_aligned("weights", address_of(args.weights),
                  bytes_of(checked_layer_type("weights_type", args.weights_type)));
  checked_indices("ids", args.ids, "id_bits", args.id_bits);
  return args.tokens * args.top;
}

Matrix checked_tokens(const tsm_moe_args& args, const void* data, i64 ld,
                      const Matrix::ArgumentNames& names) {
  const Matrix tokens{
      address_of(data), checked_layer_type("type", args.type), args.hidden, args.tokens, 1, ld};
  tokens.validate(names);
  return tokens;
}

void add_epilogue(tsm_gemm_args& product, const tsm_moe_args& args, const Table& table) {
  product.epilogue = args.epilogue != nullptr ? args.epilogue : swiglu;
  product.epilogue_operands = args.epilogue_operands;
  product.epilogue_operand_count = args.epilogue_operand_count;
  product.m = 2;
  product.m = args.inner * 2 / epilogue_rows(product, table, "D");
  for (const tsm_epilogue_operand& operand : std::span(args.epilogue_operands, args.epilogue_operand_count)) {
    if (operand.kind != TSM_SCALAR && operand.kind != TSM_PER_M)
      refuse_argument("epilogue: " + in_quotes(operand.name) + " differs by token, or is a further output");
  }
}

// Says which product an error is about.
template <class Action>
auto about(const char* name, const Action& action) {
  try {
    return action();
  } catch (const Error& error) {
    throw Error(error.status(), std::string(name) + ": " + error.what());
  }
}

}  // namespace

MoeLayer::MoeLayer(const tsm_moe_args* given, const Table& table, const LibraryFor& library_for)
    : args_(copy_versioned(given, "args")),
      choices_(check_sizes(args_)),
      start_(round_up(std::max<u64>(address_of(args_.workspace), 1), workspace_alignment)),
      x_(checked_tokens(args_, args_.x, args_.ldx, {"x", "ldx", "its stride"})),
      y_(checked_tokens(args_, args_.y, args_.ldy, {"y", "ldy", "its stride"})) {
  ends_ = take(args_.experts * bytes_of(DataType::i32));
  tokens_ = take(choices_ * bytes_of(DataType::i32));
  columns_ = take(choices_ * bytes_of(DataType::i32));
  const Matrix inner = take_columns(args_.inner);

  tsm_gemm_args up = arguments_for(args_.gate_up, chosen_tokens(), inner);
  add_epilogue(up, args_, table);
  tsm_gemm_args down = arguments_for(args_.down, inner, y_);
  if (args_.quantizes_tokens != 0) {
    up.quantized_d = const_cast<void*>(down.b);
    up.quantized_d_size = start_ + used_ - address_of(down.b);
  }
  const u64 after_inputs = used_;
  const Matrix results = take_columns(args_.hidden);
  down.d = pointer_to(results.address);
  down.ldd = results.ld;
  down.bias = args_.down_bias;
  down.bias_type = args_.down_bias_type;
  down.stride_bias = args_.stride_down_bias;
  const u64 after_results = used_;

  const auto product_of = [&](const char* name, const tsm_gemm_args& arguments, u64 scratch) {
    return about(name, [&] {
      Product product{GemmCall(&arguments, table), nullptr};
      product.library = &library_for(product.call);
      give_scratch(product, scratch);
      return product;
    });
  };
  // Until the results are written, a gathered copy of x may lie in their place.
  up_ = product_of("gate_up", up, after_inputs);
  down_ = product_of("down", down, after_results);
  // The sort has finished before the kernel ahead of these lets them start.
  up_->call.routing.is_constant = args_.quantizes_tokens != 0;
  down_->call.routing.is_constant = args_.inner != 0;
}

Matrix MoeLayer::chosen_tokens() const {
  Matrix gathered = x_;
  gathered.outer = choices_;
  gathered.gathered = {{{tokens_}}, static_cast<int>(args_.tokens)};
  return gathered;
}

u64 MoeLayer::take(i64 bytes) {
  return start_ + std::exchange(used_, used_ + round_up<u64>(bytes, workspace_alignment));
}

Matrix MoeLayer::take_columns(i64 rows) {
  const i64 ld = round_up<i64>(std::max<i64>(rows, 1), 64);
  return {take(ld * choices_ * bytes_of(x_.type)), x_.type, rows, choices_, 1, ld};
}

tsm_gemm_args MoeLayer::arguments_for(const tsm_experts& experts, const Matrix& input, const Matrix& output) {
  tsm_gemm_args product = TSM_GEMM_ARGS_INIT;
  std::tie(product.m, product.n, product.k) = std::tuple(output.inner, choices_, input.inner);
  product.batch = args_.experts;
  product.ends = pointer_to(ends_);
  product.a_type = product.b_type = product.d_type = args_.type;
  product.a = experts.data;
  product.lda = experts.ld;
  product.stride_a = experts.stride;
  product.trans_a = experts.trans;
  product.sparse = experts.sparse;
  product.quantized_a = experts.quantized;
  product.flags = TSM_CONSTANT_A;  // the sort comes first, and waits for whatever wrote them
  product.d = pointer_to(output.address);
  product.ldd = output.ld;
  if (args_.quantizes_tokens != 0) {
    product.a_type = product.b_type = TSM_E4M3;
    product.quantized_b = token_contents(choices_, input.inner);
    product.b = pointer_to(take(QuantisedMatrix(product.quantized_b, "x").format().bytes()));
  } else {
    product.b = pointer_to(input.address);
    product.ldb = input.ld;
    product.gather = pointer_to(input.gathered.sources.data.address);
    product.gather_n = input.gathered.stored;
  }
  return product;
}

void MoeLayer::give_scratch(Product& product, u64 start) {
  GemmCall& call = product.call;
  const i64 results_bytes = call.b.is_gathered() ? static_cast<i64>(OperandCopy(call, Side::b).bytes()) : 0;
  call.workspace_bytes = results_bytes + largest_workspace;
  call.workspace_bytes = PlannedGemm(*product.library, call).workspace_size();
  call.workspace = call.workspace_bytes != 0 ? start_ + start : 0;
  used_ = std::max(used_, start + call.workspace_bytes);
}

void MoeLayer::require_memory() const {
  if (args_.workspace == nullptr || args_.workspace_size < workspace_size()) {
    refuse_argument("the workspace has " +
                    std::to_string(args_.workspace != nullptr ? args_.workspace_size : 0) +
                    " bytes, but the layer needs " + std::to_string(workspace_size()));
  }
  const Footprint workspace{start_, static_cast<i64>(used_)};
  const i64 weights_bytes = choices_ * bytes_of(static_cast<DataType>(args_.weights_type));
  const Footprint weights{address_of(args_.weights), weights_bytes};
  for (const auto& [name, footprint] : {std::pair{"x", x_.footprint()},
                                        {"y", y_.footprint()},
                                        {"ids", {address_of(args_.ids), choices_ * args_.id_bits / 8}},
                                        {"weights", weights}}) {
    if (footprint.is_empty()) continue;
    if (footprint.address == 0) refuse_argument(std::string(name) + " is null");
    if (overlap(footprint, workspace)) refuse_argument(std::string("workspace overlaps ") + name);
  }
  if (!weights.is_empty() && overlap(y_.footprint(), weights)) refuse_argument("y overlaps weights");
}

void MoeLayer::enqueue(Stream stream) const {
  if (y_.is_empty()) return;
  require_memory();
  about("gate_up", [&] { up_->call.require_pointers(); });
  about("down", [&] { down_->call.require_pointers(); });
  if (choices_ != 0) {
    sort(stream);
    if (const CompressedOperand& tokens = up_->call.compressed_b)
      quantise_tokens(*up_->library, {*up_->library, stream}, tokens.quantised, chosen_tokens(),
                      tokens.address);
    about("gate_up", [&] { gemm(*up_->library, up_->call, stream); });
    about("down", [&] { gemm(*down_->library, down_->call, stream); });
  }
  mix(stream);
}

void MoeLayer::sort(Stream stream) const {
  Library& library = *up_->library;
  const int kernel = library.helper(Helper::sort_choices, {});
  const tsm::Sorting job{checked_indices("ids", args_.ids, "id_bits", args_.id_bits),
                         static_cast<int>(choices_),
                         tsm::Divisor(args_.top),
                         static_cast<int>(args_.experts),
                         {ends_},
                         {tokens_},
                         {columns_}};
  Enqueue enqueue(library, stream);
  enqueue.allow({"ids", address_of(args_.ids), static_cast<u64>(choices_ * args_.id_bits / 8), false});
  enqueue.allow({"workspace", start_, used_, true});
  // Each block reads all the ids.
  const i64 most = i64{library.device().info().multiprocessors} * library.table().kernels[kernel].threads;
  enqueue.over(kernel, std::min(choices_, most), job);
}

void MoeLayer::mix(Stream stream) const {
  Library& library = *down_->library;
  const int kernel = library.helper(Helper::mix_experts, {});
  const auto weights_type = static_cast<DataType>(args_.weights_type);
  const tsm::Mixing job{{columns_},
                        {address_of(args_.weights)},
                        weights_type,
                        y_.type,
                        {down_->call.d.address},
                        {down_->call.d.ld},
                        y_.as_output(),
                        args_.tokens,
                        args_.hidden,
                        static_cast<int>(args_.top)};
  const i64 token_blocks =
      ceil_div<i64>(args_.hidden * bytes_of(y_.type),
                    i64{tsm::Mixing::piece_bytes} * library.table().kernels[kernel].threads);
  if (args_.tokens * token_blocks >= i64{1} << 31) refuse_argument("y has over 2^38 values");
  Enqueue enqueue(library, stream);
  enqueue.allow({"weights", job.weights.address, static_cast<u64>(choices_) * bytes_of(weights_type), false});
  enqueue.allow({"workspace", start_, used_, false});
  enqueue.allow(y_.region("y", true));
  enqueue.waves(kernel, args_.tokens * token_blocks, job, tsm::Divisor(token_blocks));
}

}  // namespace tilesmith
