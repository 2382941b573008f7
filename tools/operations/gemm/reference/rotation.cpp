#include "tools/operations/gemm/reference/rotation.hpp"

#include <span>

#include "runtime/gemm/gemm_call.hpp"

namespace tilesmith {
namespace {

constexpr u64 rotated_bytes = 200'000'000;
constexpr u64 most_copies = 4096;
constexpr u64 most_extra_copies = 512;
constexpr u64 most_bytes = u64{16} << 30;
constexpr u64 copy_alignment = 1024;

}  // namespace

Rotation::Rotation(Device& device, const tsm_gemm_args& args) : args_(args) {
  const GemmCall call(&args);
  const auto regions = call.operand_regions();
  const u64 input_bytes = std::max<u64>(1, regions[0].bytes + regions[1].bytes);
  u64 all_bytes = input_bytes + regions[2].bytes + regions[3].bytes;
  std::vector<Region> matrices;
  for (const tsm_epilogue_operand& operand : std::span(args.epilogue_operands, args.epilogue_operand_count)) {
    Region& region = matrices.emplace_back();
    if (operand.kind != TSM_MATRIX || operand.data == args.d) continue;
    const auto& known = call.type.epilogue.graph().operands;
    const auto index = std::ranges::find(known, operand.name, &EpilogueGraph::Operand::name) - known.begin();
    region = call.custom[index].matrix.region(operand.name, false);
    all_bytes += region.bytes;
  }
  copies_ = static_cast<int>(std::max<u64>(
      1, std::min({ceil_div(rotated_bytes, input_bytes), most_copies, most_bytes / all_bytes})));
  for (std::size_t i = 0; i < operands_.size(); ++i)
    operands_[i] = replicate(device, regions[i].address, regions[i].bytes);
  for (const Region& region : matrices)
    epilogue_operands_.push_back(replicate(device, region.address, region.bytes));
}

Rotation::Copies Rotation::replicate(Device& device, u64 address, u64 bytes) const {
  // Each copy is as aligned, or misaligned, as the original.
  const u64 shift = address % copy_alignment;
  Copies copies;
  copies.step = round_up(shift + bytes, copy_alignment);
  const u64 wanted = std::min(ceil_div(rotated_bytes, std::max<u64>(1, bytes)), most_extra_copies);
  copies.count = bytes == 0 ? 1 : round_up(static_cast<int>(wanted), copies_);
  copies.buffer = Buffer(device, copies.step * (copies.count - 1));
  for (int copy = 0; copy < copies.count - 1; ++copy)
    device.copy(copies.buffer.data(copy * copies.step + shift), pointer_to(address), bytes, nullptr);
  return copies;
}

tsm_gemm_args Rotation::arguments(int turn) const {
  const auto moved = [&](const void* original, const Copies& copies) {
    const int copy = turn % copies.count;
    return copy == 0 ? const_cast<void*>(original)
                     : copies.buffer.data((copy - 1) * copies.step + address_of(original) % copy_alignment);
  };
  tsm_gemm_args args = args_;
  args.a = moved(args_.a, operands_[0]);
  args.b = moved(args_.b, operands_[1]);
  args.d = moved(args_.d, operands_[2]);
  args.c = args_.c == args_.d ? args.d : moved(args_.c, operands_[3]);
  if (epilogue_operands_.empty()) return args;
  const auto [list, is_new] = operand_lists_.try_emplace(turn);
  for (std::size_t i = 0; is_new && i < epilogue_operands_.size(); ++i) {
    tsm_epilogue_operand& operand = list->second.emplace_back(args_.epilogue_operands[i]);
    operand.data = operand.data == args_.d ? args.d : moved(operand.data, epilogue_operands_[i]);
  }
  args.epilogue_operands = list->second.data();
  return args;
}

}  // namespace tilesmith
