#include "tools/operations/gemm/reference/quantised_fixture.hpp"

#include <random>

#include "runtime/formats/quantising.hpp"

namespace tilesmith {
namespace {

Buffer shuffled_groups(Device& device, i64 k, i64 block_k, u64 seed) {
  std::vector<tsm::i32> groups(std::max<i64>(k, 1));
  for (i64 i = 0; i < k; ++i) groups[i] = static_cast<tsm::i32>(i / block_k);
  std::ranges::shuffle(groups, std::mt19937_64(seed));
  Buffer buffer(device, groups.size() * sizeof groups[0]);
  device.copy(buffer.data(), groups.data(), buffer.bytes(), nullptr);
  return buffer;
}

}  // namespace

QuantisedFixture::QuantisedFixture(Oracle& oracle, Library& library, const Problem& problem, Side side,
                                   const TestMatrix& values, u64 seed, bool is_exact) {
  const Quantisation quantisation = problem.quantisation(side);
  const tsm::oracle::View& view = values.view;
  tsm_quantized contents = description_of(quantisation, view.rows, view.columns, values.batches);
  if (problem.has_global_scale(side)) contents.global_scale = is_exact ? 2 : 0.37F;
  matrix_ = {contents, "the problem's quantisation"};

  const i64 block_rows = quantisation.block.rows != 0 ? quantisation.block.rows : std::max<i64>(view.rows, 1);
  const i64 block_k = quantisation.block.k != 0 ? quantisation.block.k : std::max<i64>(view.columns, 1);
  const i64 across = ceil_div(view.columns, block_k);
  const i64 blocks = across * ceil_div(view.rows, block_rows);
  by_value_ = {nullptr, view.row_stride, view.column_stride, view.batch_stride};
  by_block_ = {nullptr, across, 1, blocks};

  Device& device = oracle.device();
  codes_ = Buffer(device, values.stored.span());
  scales_ = Buffer(device, blocks * values.batches * bytes_of(quantisation.scale));
  if (quantisation.has_zeros) zeros_ = Buffer(device, blocks * values.batches);
  if (quantisation.is_reordered) groups_ = shuffled_groups(device, view.columns, block_k, seed);
  oracle.run(tsm::oracle::FillQuantised{view, problem.input, quantisation.codes, quantisation.scale,
                                        block_rows, block_k, codes_.data<tsm::u8>(), scales_.data(),
                                        quantisation.has_zeros ? zeros_.data<tsm::u8>() : nullptr,
                                        quantisation.is_reordered ? groups_.data<tsm::i32>() : nullptr, seed,
                                        is_exact},
             values.elements());

  buffer_ = Buffer(device, matrix_.format().bytes(), values.buffer.guard_bytes());
  import_codes(library);
  if (oracle.damage_around(buffer_) != 0) throw std::runtime_error("the packer wrote outside its buffer");
}

void QuantisedFixture::import_codes(Library& library) const {
  const auto at = [](const Buffer& data, tsm_strided strided) {
    strided.data = data.data();
    return strided;
  };
  const tsm_strided codes = at(codes_, by_value_);
  const tsm_strided scales = at(scales_, by_block_);
  const tsm_strided zeros = at(zeros_, by_block_);
  tilesmith::import_codes(library, matrix_,
                          {&codes, &scales, contents().has_zeros != 0 ? &zeros : nullptr,
                           contents().is_reordered != 0 ? groups_.data<tsm::i32>() : nullptr},
                          buffer_.data(), buffer_.bytes(), nullptr);
}

}  // namespace tilesmith
