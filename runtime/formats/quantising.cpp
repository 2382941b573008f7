#include "runtime/formats/quantising.hpp"

#include <cmath>
#include <numeric>

#include "runtime/formats/compressed_operand.hpp"
#include "runtime/formats/mirror.hpp"
#include "runtime/formats/quantised_inspection.hpp"
#include "runtime/formats/strided.hpp"
#include "runtime/formats/tokens.hpp"
#include "runtime/library/known_buffers.hpp"

namespace tilesmith {
namespace {

// The caller's side of a conversion.
class PlainSide {
 public:
  PlainSide(const QuantisedMatrix& matrix, const void* buffer, const tsm_strided* given, const char* name,
            DataType type)
      : sizes_(matrix.contents()),
        type_(type),
        strided_(given, name, {sizes_.rows, 1, sizes_.k, sizes_.batch}, bytes_of(type)) {
    strided_.require_apart_from(buffer, matrix.format().bytes());
  }

  const Strided& strided() const { return strided_; }
  tsm::PlainMatrix argument(tsm::Global<tsm::u32> order = {}) const {
    return {strided_.operand(), type_, sizes_.rows, sizes_.k, sizes_.batch, order};
  }
  i64 shortest_groups() const {
    return ceil_div<i64>(sizes_.k, tsm::quantised::least_group_k) * sizes_.rows * sizes_.batch;
  }

 private:
  tsm_quantized sizes_;
  DataType type_;
  Strided strided_;
};

DataType checked_plain_type(tsm_type given) {
  const DataType type = checked_type("type", given);
  if (is_float16(type) || type == DataType::f32) return type;
  throw Error(TSM_NOT_SUPPORTED,
              "type is " + name_of(type) + ", but the values of a quantised matrix are f16, bf16 or f32");
}

tsm::ScaleBlocks scale_blocks(const tsm_quantized& of) {
  const i64 rows = of.block_rows != 0 ? of.block_rows : std::max<i64>(of.rows, 1);
  const i64 k = of.block_k != 0 ? of.block_k : std::max<i64>(of.k, 1);
  return {rows, k, ceil_div(of.k, k), ceil_div(of.rows, rows)};
}

Region buffer_region(const QuantisedMatrix& matrix, const void* buffer, bool writable) {
  return {"the quantised buffer", address_of(buffer), static_cast<u64>(matrix.format().bytes()), writable};
}

// Without its magic, an unfinished buffer cannot pass for a good one.
void pack_codes(Library& library, Enqueue& enqueue, const QuantisedMatrix& matrix, const tsm::Packing& job,
                void* buffer, Stream stream) {
  const int kernel = library.helper(Helper::pack_codes, {});
  const QuantisedFormat format = matrix.format();
  const QuantisedHeader blank{};
  library.device().copy(buffer, &blank, sizeof blank, stream);
  KnownBuffers::of_process().remember(buffer, blank);
  enqueue.allow(buffer_region(matrix, buffer, true));
  const tsm::QuantisedOperand lines = format.at(address_of(buffer));
  enqueue.over(kernel, format.lines() * lines.layout.line_bytes() / 4, job, lines);
}

// It lets the largest block have the largest scale.
float global_scale_for(std::span<const tsm::ValueRange> ranges, const Quantisation& quantisation) {
  tsm::u32 amax = 0;
  for (const tsm::ValueRange& range : ranges) amax = std::max({amax, range[0], range[1]});
  if (!std::isfinite(std::bit_cast<float>(amax)))
    refuse_argument("values has one that is not finite, so there is no global scale");
  const auto largest_scale = static_cast<float>(tsm::numerics_of(DataType::e4m3).largest);
  return std::max(std::bit_cast<float>(amax) / (largest_scale * numerics_of(quantisation.codes).largest),
                  std::numeric_limits<float>::min());
}

// The k of each position, once they are sorted by their groups.
std::vector<tsm::u32> order_of(Device& device, const std::int32_t* on_device, const tsm_quantized& matrix,
                               Stream stream) {
  require_aligned("g_idx", address_of(on_device), sizeof *on_device);
  std::vector<std::int32_t> groups(matrix.k);
  if (matrix.k != 0) device.copy(groups.data(), on_device, groups.size() * sizeof groups[0], stream);
  std::vector<tsm::u32> order(round_up<i64>(matrix.k, 4));
  std::vector<i64> counts(ceil_div(matrix.k, matrix.block_k));
  for (i64 k = 0; k < matrix.k; ++k) {
    const i64 group = groups[k];
    if (group < 0 || group >= std::ssize(counts)) {
      refuse_argument("g_idx has " + std::to_string(group) + " for k " + std::to_string(k) +
                      ", but there are " + std::to_string(counts.size()) + " groups");
    }
    const i64 size = std::min(matrix.block_k, matrix.k - group * matrix.block_k);
    if (counts[group] == size)
      refuse_argument("g_idx gives the group " + std::to_string(group) + " more than its " +
                      std::to_string(size) + " k");
    order[group * matrix.block_k + counts[group]++] = k;
  }
  return order;
}

[[noreturn]] void refuse_byte(const char* name, u64 number, i64 rows, i64 columns, Codes codes) {
  refuse_argument(std::string(name) + " has a value over " + std::to_string((1 << bits_of(codes)) - 1) +
                  ", the last of " + name_of(codes) + ", in row " + std::to_string(number / columns % rows) +
                  ", column " + std::to_string(number % columns) + " of batch " +
                  std::to_string(number / columns / rows));
}

}  // namespace

QuantisedMatrix quantise(Library& library, const QuantisedMatrix& wanted, tsm_type type,
                         const tsm_strided* values, void* buffer, u64 bytes, Stream stream) {
  const Quantisation quantisation = wanted.quantisation();
  if (quantisation.is_reordered)
    refuse_argument("is_reordered is 1, but only tsm_import_codes takes an order of K");
  if (quantisation.has_zeros && bytes_of(quantisation.scale) == 1)
    refuse_argument("zero points are not found for " + name_of(quantisation.scale) + " scales");
  require_quantised_room(buffer, bytes, wanted);
  const PlainSide plain(wanted, buffer, values, "values", checked_plain_type(type));
  tsm_quantized contents = wanted.contents();
  contents.global_scale = 1;
  if (quantisation == token_quantisation) {
    const QuantisedMatrix matrix(contents, "quantized");
    Enqueue enqueue(library, stream);
    enqueue.allow(plain.strided().region(false));
    quantise_tokens(library, enqueue, matrix, plain.argument(), address_of(buffer));
    return matrix;
  }

  const int kernel = library.helper(Helper::find_ranges, {});
  const tsm::ScaleBlocks blocks = scale_blocks(contents);
  std::vector<tsm::ValueRange> found(std::max<i64>(blocks.across * blocks.down * contents.batch, 1));
  const Mirror<tsm::ValueRange> ranges(library.device(), found, stream);
  Enqueue enqueue(library, stream);
  enqueue.allow(plain.strided().region(false));
  enqueue.allow(ranges.region("the ranges"));
  enqueue.over(kernel, plain.shortest_groups(), plain.argument(), blocks, ranges.start());
  if (quantisation.scale == ScaleType::e4m3) {
    ranges.copy_back();
    contents.global_scale = global_scale_for(found, quantisation);
  }
  const QuantisedMatrix matrix(contents, "quantized");
  pack_codes(library, enqueue, matrix,
             {plain.argument(), blocks, quantisation.codes, ranges.start(), contents.global_scale}, buffer,
             stream);
  seal_quantised(library, buffer, matrix, stream);
  return matrix;
}

void import_codes(Library& library, const QuantisedMatrix& matrix, const GivenCodes& given, void* buffer,
                  u64 bytes, Stream stream) {
  const tsm_quantized& contents = matrix.contents();
  const Quantisation quantisation = matrix.quantisation();
  if (quantisation.has_zeros != (given.zeros != nullptr))
    refuse_argument("zeros must be given if has_zeros is 1, and else be null");
  if (quantisation.is_reordered != (given.groups != nullptr))
    refuse_argument("g_idx must be given if is_reordered is 1, and else be null");
  require_quantised_room(buffer, bytes, matrix);
  const PlainSide codes(matrix, buffer, given.codes, "codes", DataType::i8);
  const tsm::ScaleBlocks blocks = scale_blocks(contents);
  Enqueue enqueue(library, stream);
  enqueue.allow(codes.strided().region(false));
  const auto by_block = [&](const tsm_strided* values, const char* name, int size) {
    const Strided strided(values, name, {blocks.down, 1, blocks.across, contents.batch}, size);
    strided.require_apart_from(buffer, matrix.format().bytes());
    enqueue.allow(strided.region(false));
    return strided.operand(size);
  };
  tsm::Packing job{codes.argument(matrix.order_in(address_of(buffer))), blocks, quantisation.codes};
  job.scales = by_block(given.scales, "scales", bytes_of(quantisation.scale));
  if (quantisation.has_zeros) job.zeros = by_block(given.zeros, "zeros", 1);
  if (quantisation.is_reordered && contents.k != 0) {
    const std::vector<tsm::u32> order = order_of(library.device(), given.groups, contents, stream);
    library.device().copy(pointer_to(job.plain.order.address), order.data(), order.size() * sizeof order[0],
                          stream);
  }

  constexpr u64 none = ~u64{0};
  std::array found{none, none};
  const Mirror<u64> faults(library.device(), found, stream);
  enqueue.allow(faults.region("the faults"));
  job.faults = faults.start();
  pack_codes(library, enqueue, matrix, job, buffer, stream);
  faults.copy_back();
  if (found[0] != none) refuse_byte("codes", found[0], contents.rows, contents.k, quantisation.codes);
  if (found[1] != none) refuse_byte("zeros", found[1], blocks.down, blocks.across, quantisation.codes);
  seal_quantised(library, buffer, matrix, stream);
}

void dequantise(Library& library, const QuantisedMatrix& matrix, const void* buffer, u64 bytes, tsm_type type,
                const tsm_strided* values, Stream stream) {
  require_quantised_room(buffer, bytes, matrix);
  const PlainSide plain(matrix, buffer, values, "values", checked_plain_type(type));
  plain.strided().require_distinct_elements();
  CompressedOperand operand;
  operand.format = &quantised_operands;
  operand.address = address_of(buffer);
  operand.quantised = matrix;
  operand.require_match("buffer", library, stream);

  Enqueue enqueue(library, stream);
  enqueue.allow(buffer_region(matrix, buffer, false));
  enqueue.allow(plain.strided().region(true));
  enqueue.over(library.helper(Helper::dequantise, {}), plain.shortest_groups(), operand.argument().quantised,
               plain.argument(matrix.order_in(operand.address)), matrix.contents().global_scale);
}

}  // namespace tilesmith
