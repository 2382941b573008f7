// 2:4 and packed weights.
#include "runtime/python/native/binding.hpp"

namespace tilesmith::python {
namespace {

Extents fields_of(const tsm_packed& packed) {
  return {packed.bytes, packed.nonzeros,      packed.m, packed.k, packed.batch,
          packed.type,  packed.largest_packet};
}

}  // namespace

void bind_sparse24(nb::module_& module, nb::class_<OpenLibrary>& library) {
  using Struct = tsm_sparse24_matrix;
  nb::class_<Struct>(module, "Sparse24Matrix")
      .def("__init__",
           [](Struct* self, tsm_type type, i64 batch, i64 rows, i64 k, tsm_transpose trans, i64 ld,
              i64 stride) {
             new (self) Struct{sizeof(Struct), rows, k, batch, ld, stride, type, TSM_SPARSE_A, trans, 0};
           })
      .def_prop_ro("bytes", [](const Struct& self) {
        std::size_t bytes = 0;
        require(tsm_sparse24_size(&self, &bytes));
        return bytes;
      });
  library
      .def(
          "prune24",
          [](const OpenLibrary& self, const Struct& matrix, Address dense, Address pruned, Address stream) {
            require(tsm_prune24(self.base(), &matrix, at(dense), at(pruned), at(stream)));
          },
          WithoutGil())
      .def(
          "compress24",
          [](const OpenLibrary& self, const Struct& matrix, Address dense, Address buffer, std::size_t bytes,
             Address stream) {
            require(tsm_compress24(self.base(), &matrix, at(dense), at(buffer), bytes, at(stream)));
          },
          WithoutGil())
      .def(
          "import24",
          [](const OpenLibrary& self, const Struct& matrix, Address values, Address metadata, int layout,
             Address buffer, std::size_t bytes, Address stream) {
            require(tsm_import24(self.base(), &matrix, at(values), at(metadata), layout, at(buffer), bytes,
                                 at(stream)));
          },
          WithoutGil())
      .def(
          "inspect24",
          [](const OpenLibrary& self, Address buffer, std::size_t bytes, Address stream) {
            Struct found = TSM_SPARSE24_MATRIX_INIT;
            require(tsm_inspect24(self.base(), at(buffer), bytes, &found, at(stream)));
            return Extents{found.rows, found.k, found.batch, found.type};
          },
          WithoutGil())
      .def(
          "decompress24",
          [](const OpenLibrary& self, const Struct& matrix, Address buffer, std::size_t bytes, Address dense,
             Address stream) {
            require(tsm_decompress24(self.base(), &matrix, at(buffer), bytes, at(dense), at(stream)));
          },
          WithoutGil());
}

void bind_packing(nb::module_& module, nb::class_<OpenLibrary>& library) {
  using Struct = tsm_weights;
  nb::class_<Struct>(module, "Weights")
      .def("__init__",
           [](Struct* self, tsm_type type, i64 batch, i64 m, i64 k, tsm_transpose trans, i64 ld, i64 stride) {
             new (self) Struct{sizeof(Struct), m, k, batch, ld, stride, type, trans};
           });
  library
      .def(
          "packed_size",
          [](const OpenLibrary& self, const Struct& weights, Address dense, Address stream) {
            std::size_t bytes = 0;
            require(tsm_packed_size(self.base(), &weights, at(dense), &bytes, at(stream)));
            return bytes;
          },
          WithoutGil())
      .def(
          "pack",
          [](const OpenLibrary& self, const Struct& weights, Address dense, Address buffer, std::size_t bytes,
             Address stream) {
            tsm_packed packed{};
            require(tsm_pack(self.base(), &weights, at(dense), at(buffer), bytes, &packed, at(stream)));
            return fields_of(packed);
          },
          WithoutGil())
      .def(
          "inspect_packed",
          [](const OpenLibrary& self, Address buffer, std::size_t bytes, Address stream) {
            tsm_packed packed{};
            require(tsm_inspect_packed(self.base(), at(buffer), bytes, &packed, at(stream)));
            return fields_of(packed);
          },
          WithoutGil())
      .def(
          "unpack",
          [](const OpenLibrary& self, const Struct& weights, Address buffer, std::size_t bytes, Address dense,
             Address stream) {
            require(tsm_unpack(self.base(), &weights, at(buffer), bytes, at(dense), at(stream)));
          },
          WithoutGil());
}

}  // namespace tilesmith::python
