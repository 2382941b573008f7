#include "runtime/formats/quantised_matrix.hpp"

#include <cmath>

namespace tilesmith {
namespace {

static_assert(static_cast<int>(Codes::e3m2) == TSM_CODES_E3M2 &&
              static_cast<int>(ScaleType::e4m3) == TSM_SCALES_E4M3);

auto fields_of(const tsm_quantized& of) {
  return std::tie(of.rows, of.k, of.batch, of.block_rows, of.block_k, of.codes, of.scale_type, of.has_zeros,
                  of.is_reordered, of.global_scale);
}

}  // namespace

QuantisedMatrix::QuantisedMatrix(const tsm_quantized& given, std::string_view name) : contents_(given) {
  try {
    require_range("rows", given.rows, 0, largest_size);
    require_range("k", given.k, 0, largest_size);
    require_range("batch", given.batch, 0, largest_size);
    require_range("block_rows", given.block_rows, 0, largest_size);
    require_range("block_k", given.block_k, 0, largest_size);
    require_range("codes", given.codes, TSM_CODES_INT4, TSM_CODES_E3M2);
    require_range("scale_type", given.scale_type, TSM_SCALES_F32, TSM_SCALES_E4M3);
    require_range("has_zeros", given.has_zeros, 0, 1);
    require_range("is_reordered", given.is_reordered, 0, 1);
    require_range("reserved", given.reserved, 0, 0);
    if (!std::isfinite(given.global_scale)) refuse_argument("global_scale is not finite");
    if (const std::string objection = quantisation().objection(); !objection.empty())
      refuse_argument("there is no format for " + objection);
    format();
  } catch (const Error& error) {
    refuse_argument(std::string(name) + ": " + error.what());
  }
  if (given.global_scale == 0) contents_.global_scale = 1;
}

Quantisation QuantisedMatrix::quantisation() const {
  return {static_cast<Codes>(contents_.codes),
          static_cast<ScaleType>(contents_.scale_type),
          {contents_.block_rows, contents_.block_k},
          contents_.has_zeros != 0,
          contents_.is_reordered != 0};
}

tsm::Global<tsm::u32> QuantisedMatrix::order_in(u64 buffer) const {
  return {contents_.is_reordered != 0 ? buffer + format().order_offset() : 0};
}

std::string QuantisedMatrix::describe() const {
  const Quantisation own = quantisation();
  return name_of(own.codes) + " in blocks of " + own.block.text() + " with " + name_of(own.scale) +
         " scales" + (own.has_zeros ? " and zero points" : "") + (own.is_reordered ? ", reordered, " : ", ") +
         (contents_.global_scale != 1 ? "a global scale of " + std::to_string(contents_.global_scale) + ", "
                                      : "") +
         std::to_string(contents_.rows) + " rows, k " + std::to_string(contents_.k) + ", batch " +
         std::to_string(contents_.batch);
}

QuantisedHeader QuantisedMatrix::unsealed_header() const {
  return {.magic = QuantisedHeader::expected_magic,
          .unsealed = std::bit_cast<u64>(QuantisedHeader::expected_magic),
          .version = QuantisedHeader::current_version,
          .contents = contents_};
}

std::string QuantisedMatrix::objection_to(const KnownBuffers::Header& bytes) const {
  const auto header = std::bit_cast<QuantisedHeader>(bytes);
  if (header.magic != QuantisedHeader::expected_magic) return "does not hold a quantised matrix";
  if (header.version != QuantisedHeader::current_version) return "has an unknown format version";
  if (fields_of(header.contents) == fields_of(contents_)) return "";
  QuantisedMatrix found;
  found.contents_ = header.contents;
  return "holds another matrix than the call describes: " + found.describe();
}

tsm_quantized description_of(const Quantisation& quantisation, i64 rows, i64 k, i64 batch) {
  return {rows,
          k,
          batch,
          quantisation.block.rows,
          quantisation.block.k,
          static_cast<tsm_codes>(quantisation.codes),
          static_cast<tsm_scale_type>(quantisation.scale),
          quantisation.has_zeros ? 1 : 0,
          quantisation.is_reordered ? 1 : 0,
          1,
          0};
}

}  // namespace tilesmith
