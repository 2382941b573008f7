// Quantised operands.
#include "runtime/formats/quantised_matrix.hpp"
#include "runtime/python/native/gemm.hpp"

namespace tilesmith::python {
namespace {

// An address, and the strides of the batch, the rows and k.
using StridedFields = std::tuple<Address, i64, i64, i64>;

tsm_strided strided_from(const StridedFields& fields) {
  const auto [data, batch_stride, row_stride, k_stride] = fields;
  return {at(data), row_stride, k_stride, batch_stride};
}

QuantisedFields quantised_fields(const tsm_quantized& of) {
  return {of.batch,       of.rows,           of.k,
          of.block_rows,  of.block_k,        of.codes,
          of.scale_type,  of.has_zeros != 0, of.is_reordered != 0,
          of.global_scale};
}

template <class Enum>
nb::dict numbers_by_name() {
  nb::dict numbers;
  for (const auto& [value, name] : names(Enum{}))
    numbers[std::string(name).c_str()] = static_cast<int>(value);
  return numbers;
}

}  // namespace

tsm_quantized quantised_from(const QuantisedFields& fields) {
  const auto [batch, rows, k, block_rows, block_k, codes, scale_type, has_zeros, is_reordered, global_scale] =
      fields;
  return {
      rows,         k, batch, block_rows, block_k, codes, scale_type, has_zeros ? 1 : 0, is_reordered ? 1 : 0,
      global_scale, 0};
}

void bind_quantising(nb::module_& module, nb::class_<OpenLibrary>& library) {
  module.attr("CODES") = numbers_by_name<Codes>();
  module.attr("SCALE_TYPES") = numbers_by_name<ScaleType>();
  module.def("quantized_size", [](const QuantisedFields& fields) {
    const tsm_quantized matrix = quantised_from(fields);
    std::size_t bytes = 0;
    require(tsm_quantized_size(&matrix, &bytes));
    return bytes;
  });
  library
      .def("multiplies_codes",
           [](const OpenLibrary& self, const QuantisedFields& fields) {
             const Coding coding = checked([&] {
               return QuantisedMatrix(quantised_from(fields), "quantized").quantisation().coding();
             });
             return self.base()->target().runs_warp_specialised() && is_block_scaled_fp8(coding);
           })
      .def(
          "quantize",
          [](const OpenLibrary& self, const QuantisedFields& fields, tsm_type type,
             const StridedFields& values, Address buffer, std::size_t bytes, Address stream) {
            tsm_quantized matrix = quantised_from(fields);
            const tsm_strided strided = strided_from(values);
            require(tsm_quantize(self.base(), &matrix, type, &strided, at(buffer), bytes, at(stream)));
            return matrix.global_scale;
          },
          WithoutGil())
      .def(
          "import_codes",
          [](const OpenLibrary& self, const QuantisedFields& fields, const std::vector<StridedFields>& given,
             Address g_idx, Address buffer, std::size_t bytes, Address stream) {
            const tsm_quantized matrix = quantised_from(fields);
            std::vector<tsm_strided> parts;  // the codes, the scales, and any zero points
            std::ranges::transform(given, std::back_inserter(parts), strided_from);
            require(tsm_import_codes(
                self.base(), &matrix, &parts.at(0), &parts.at(1), parts.size() > 2 ? &parts[2] : nullptr,
                static_cast<const std::int32_t*>(at(g_idx)), at(buffer), bytes, at(stream)));
          },
          WithoutGil())
      .def(
          "dequantize",
          [](const OpenLibrary& self, const QuantisedFields& fields, Address buffer, std::size_t bytes,
             tsm_type type, const StridedFields& values, Address stream) {
            const tsm_quantized matrix = quantised_from(fields);
            const tsm_strided strided = strided_from(values);
            require(tsm_dequantize(self.base(), &matrix, at(buffer), bytes, type, &strided, at(stream)));
          },
          WithoutGil())
      .def(
          "seal_quantized",
          [](const OpenLibrary& self, Address buffer, std::size_t bytes, Address stream) {
            require(tsm_seal_quantized(self.base(), at(buffer), bytes, at(stream)));
          },
          WithoutGil())
      .def(
          "inspect_quantized",
          [](const OpenLibrary& self, Address buffer, std::size_t bytes, Address stream) {
            tsm_quantized found{};
            require(tsm_inspect_quantized(self.base(), at(buffer), bytes, &found, at(stream)));
            return quantised_fields(found);
          },
          WithoutGil());
}

}  // namespace tilesmith::python
