// tilesmith._native: the C API, the model's tables and DLPack, and no decisions. Addresses and streams are
// integers.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>
#include <tilesmith/csr.h>

#include <array>
#include <bit>
#include <memory>

#include "runtime/model/epilogues/definition.hpp"
#include "runtime/model/types.hpp"

namespace nb = nanobind;

namespace {

using Address = std::uintptr_t;
using Path = std::filesystem::path;
using Extents = std::vector<std::int64_t>;
using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

struct Error : std::runtime_error {
  using runtime_error::runtime_error;
};

void require(tsm_status status) {
  if (status != TSM_SUCCESS) throw Error(tsm_last_error());
}

void* at(Address address) { return std::bit_cast<void*>(address); }

struct Library {
  Library(const Path& path, const std::string& device, const std::optional<Path>& overlay) {
    tsm_library* opened = nullptr;
    require(overlay ? tsm_open_overlaid(path.c_str(), overlay->c_str(), device.c_str(), &opened)
                    : tsm_open(path.c_str(), device.c_str(), &opened));
    handle.reset(opened, tsm_close);
  }
  operator tsm_library*() const { return handle.get(); }

  void copy(Address to, Address from, std::size_t bytes, Address stream) const {
    require(tsm_copy(*this, at(to), at(from), bytes, at(stream)));
  }

  // A copy is the C API's way to wait.
  void wait(Address stream) const {
    std::array<char, 2> bytes{};
    require(tsm_copy(*this, &bytes[0], &bytes[1], 1, at(stream)));
  }

  std::shared_ptr<tsm_library> handle;
};

struct Memory {
  explicit Memory(std::size_t host_bytes)
      : data(operator new(host_bytes), [](void* memory) { operator delete(memory); }) {}

  // It keeps its library open.
  Memory(const Library& library, std::size_t bytes) {
    void* allocated = nullptr;
    require(tsm_malloc(library, bytes, &allocated));
    data.reset(allocated, [library](void* memory) { tsm_free(library, memory); });
  }

  std::shared_ptr<void> data;
};

// It keeps its library open, and must outlive its work.
class CsrPlan {
 public:
  explicit CsrPlan(Library library) : library_(std::move(library)) {
    require(tsm_csr_plan_create(library_, &plan_));
  }
  ~CsrPlan() { tsm_csr_plan_destroy(plan_); }
  CsrPlan(const CsrPlan&) = delete;
  CsrPlan& operator=(const CsrPlan&) = delete;

  template <auto Function, class... Arguments>
  void call(Address stream, Arguments... arguments) {
    require(Function(plan_, arguments..., at(stream)));
  }

 private:
  Library library_;
  tsm_csr_plan* plan_ = nullptr;
};

// The start of DLManagedTensorVersioned, whose version and flags nanobind does not show.
struct VersionedTensor {
  static constexpr std::uint64_t is_copied = 2;

  std::uint32_t major, minor;
  void* context;
  void (*deleter)(void*);
  std::uint64_t flags;
};

// Null for an unversioned capsule.
VersionedTensor* versioned_tensor(nb::handle capsule) {
  constexpr const char* name = "dltensor_versioned";
  if (PyCapsule_IsValid(capsule.ptr(), name) == 0) return nullptr;
  return static_cast<VersionedTensor*>(PyCapsule_GetPointer(capsule.ptr(), name));
}

// It keeps the exporter's memory alive.
struct Imported {
  Imported(nb::handle exporter, bool writable) {
    if (const VersionedTensor* tensor = versioned_tensor(exporter)) {
      if (tensor->major != 1) throw Error("its DLPack has the version " + std::to_string(tensor->major));
      if (writable && (tensor->flags & VersionedTensor::is_copied) != 0)
        throw Error("it exports only a copy");
    }
    array = writable ? nb::ndarray<nb::ro>(nb::cast<nb::ndarray<>>(exporter, false))
                     : nb::cast<nb::ndarray<nb::ro>>(exporter, false);
    if (array.dtype().lanes != 1) throw Error("its elements are vectors");
  }

  nb::tuple tuple_of(const std::int64_t* values) const {
    return nb::tuple(nb::cast(Extents(values, values + array.ndim())));
  }

  nb::ndarray<nb::ro> array;
};

nb::ndarray<nb::array_api> export_memory(Memory& memory, const std::vector<std::size_t>& shape,
                                         const Extents& strides, std::uint8_t code, std::uint8_t bits,
                                         int device_type, int device_id) {
  return {memory.data.get(), shape.size(),    shape.data(), nb::find(memory),
          strides.data(),    {code, bits, 1}, device_type,  device_id};
}

template <class Struct, class Pointer>
void bind_address(nb::class_<Struct>& bound, const char* name, Pointer Struct::*member) {
  bound.def_prop_rw(
      name, [member](const Struct& self) { return std::bit_cast<Address>(self.*member); },
      [member](Struct& self, Address address) { self.*member = std::bit_cast<Pointer>(address); });
}

#define TSM_VALUE(member) bound.def_rw(#member, &Struct::member)
#define TSM_ADDRESS(member) bind_address(bound, #member, &Struct::member)

void bind_tables(nb::module_& module) {
  using namespace tilesmith;
  nb::list elements;
  for (const ElementRow& row : element_rows) {
    elements.append(nb::make_tuple(row.name, row.array_name, static_cast<int>(row.type), row.dlpack_code,
                                   bits_of(row.type), is_float16(row.type)));
  }
  module.attr("ELEMENT_TYPES") = elements;

  nb::list activations;
  for (const ActivationRow& row : activation_rows) {
    const std::vector defaults(row.defaults.begin(), row.defaults.begin() + row.parameters);
    activations.append(nb::make_tuple(row.name, static_cast<int>(row.activation), defaults, row.reads_e));
  }
  module.attr("ACTIVATIONS") = activations;

  module.def("usual_output", [](tsm_type a, tsm_type b) -> tsm_type {
    if (!is_type_code(a) || !is_type_code(b)) return 0;
    const auto math_type = usual_math_type(static_cast<DataType>(a), static_cast<DataType>(b));
    return math_type ? static_cast<tsm_type>(usual_output(*math_type)) : 0;
  });
}

void bind_memory(nb::module_& module) {
  nb::class_<Memory>(module, "Memory")
      .def(nb::init<std::size_t>())
      .def(nb::init<const Library&, std::size_t>())
      .def_prop_ro("address", [](const Memory& self) { return std::bit_cast<Address>(self.data.get()); })
      .def("export", export_memory, nb::rv_policy::reference);
  module.def("flag_as_copied", [](nb::handle capsule) {
    if (VersionedTensor* tensor = versioned_tensor(capsule)) tensor->flags |= VersionedTensor::is_copied;
  });
  nb::class_<Imported>(module, "Imported")
      .def(nb::init<nb::handle, bool>())
      .def_prop_ro("address", [](const Imported& self) { return std::bit_cast<Address>(self.array.data()); })
      .def_prop_ro("shape", [](const Imported& self) { return self.tuple_of(self.array.shape_ptr()); })
      .def_prop_ro("strides", [](const Imported& self) { return self.tuple_of(self.array.stride_ptr()); })
      .def_prop_ro("device",
                   [](const Imported& self) {
                     return nb::make_tuple(self.array.device_type(), self.array.device_id());
                   })
      .def_prop_ro("element", [](const Imported& self) {
        return nb::make_tuple(self.array.dtype().code, self.array.dtype().bits);
      });
}

void bind_gemm(nb::module_& module, nb::class_<Library>& library) {
  using Struct = tsm_gemm_args;
  nb::class_<Struct> bound(module, "GemmArgs");
  bound.def("__init__", [](Struct* self) { new (self) Struct(TSM_GEMM_ARGS_INIT); });
  TSM_VALUE(m), TSM_VALUE(n), TSM_VALUE(k), TSM_VALUE(batch), TSM_VALUE(sparse);
  TSM_VALUE(alpha), TSM_VALUE(alpha_imag), TSM_VALUE(beta), TSM_VALUE(beta_imag);
  TSM_ADDRESS(a), TSM_VALUE(a_type), TSM_VALUE(lda), TSM_VALUE(stride_a), TSM_VALUE(trans_a);
  TSM_ADDRESS(b), TSM_VALUE(b_type), TSM_VALUE(ldb), TSM_VALUE(stride_b), TSM_VALUE(trans_b);
  TSM_ADDRESS(c), TSM_VALUE(ldc), TSM_VALUE(stride_c);
  TSM_ADDRESS(d), TSM_VALUE(d_type), TSM_VALUE(ldd), TSM_VALUE(stride_d);
  TSM_ADDRESS(bias), TSM_VALUE(bias_type), TSM_VALUE(bias_axis), TSM_VALUE(stride_bias);
  TSM_ADDRESS(workspace), TSM_VALUE(workspace_size);
  bound.def("activate", [](Struct& self, tsm_activation activation, double p0, double p1) {
    self.activation = activation;
    self.activation_args[0] = p0;
    self.activation_args[1] = p1;
  });
  bound.def("with_packed", [](const Struct& self, std::int64_t bytes, std::int64_t nonzeros, std::int64_t m,
                              std::int64_t k, std::int64_t batch, tsm_type type, int largest) {
    Struct copy = self;
    copy.packed = {bytes, nonzeros, m, k, batch, type, largest};
    return copy;
  });

  library
      .def("supports",
           [](const Library& self, const Struct& args) {
             std::size_t bytes = 0;
             return tsm_gemm_workspace_size(self, &args, &bytes) != TSM_NOT_SUPPORTED;
           })
      .def("workspace_size",
           [](const Library& self, const Struct& args) {
             std::size_t bytes = 0;
             require(tsm_gemm_workspace_size(self, &args, &bytes));
             return bytes;
           })
      .def(
          "gemm",
          [](const Library& self, const Struct& args, Address stream) {
            require(tsm_gemm(self, &args, at(stream)));
          },
          WithoutGil())
      .def(
          "gemm_at",
          [](const Library& self, const Struct& shared, Address a, Address b, Address d, Address bias,
             Address workspace, std::size_t workspace_size, Address stream) {
            Struct args = shared;  // other threads use it too
            args.a = at(a);
            args.b = at(b);
            args.d = at(d);
            args.bias = at(bias);
            args.workspace = at(workspace);
            args.workspace_size = workspace_size;
            require(tsm_gemm(self, &args, at(stream)));
          },
          WithoutGil());
}

void bind_definition(nb::module_& module) {
  using tilesmith::EpilogueDefinition;
  nb::exception<tilesmith::BadEpilogue>(module, "BadEpilogue", module.attr("Error")).attr("__module__") =
      "tilesmith._native";
  nb::class_<EpilogueDefinition>(module, "Definition")
      .def_static("parse", &EpilogueDefinition::parse)
      .def("add_output", &EpilogueDefinition::add_output)
      .def_prop_ro("inputs",
                   [](const EpilogueDefinition& self) {
                     nb::dict kinds;
                     for (const auto& input : self.inputs)
                       kinds[input.name.c_str()] = static_cast<int>(input.kind);
                     return kinds;
                   })
      .def_prop_ro("outputs",
                   [](const EpilogueDefinition& self) {
                     nb::dict types;
                     for (const auto& output : self.outputs)
                       types[output.name.c_str()] = output.type ? static_cast<tsm_type>(*output.type) : 0;
                     return types;
                   })
      .def_prop_ro("expressions", [](EpilogueDefinition self) {
        self.name.clear();
        self.inputs.clear();
        return self.line();
      });
}

// It owns what its arguments point to.
class FusedArgs {
 public:
  using Operand =
      std::tuple<std::string, tsm_epilogue_kind, tsm_type, Address, std::int64_t, std::int64_t, double>;

  FusedArgs(const tsm_gemm_args& plain, std::string epilogue, std::vector<Operand> operands)
      : args(plain), epilogue_(std::move(epilogue)), given_(std::move(operands)) {
    for (const auto& [name, kind, type, data, ld, stride, value] : given_)
      operands_.push_back({name.c_str(), kind, type, at(data), ld, stride, value});
    args.epilogue = epilogue_.c_str();
    args.epilogue_operands = operands_.data();
    args.epilogue_operand_count = std::ssize(operands_);
  }
  FusedArgs(const FusedArgs&) = delete;
  FusedArgs& operator=(const FusedArgs&) = delete;

  tsm_gemm_args args;

 private:
  std::string epilogue_;
  std::vector<Operand> given_;
  std::vector<tsm_epilogue_operand> operands_;
};

void bind_epilogue(nb::module_& module, nb::class_<Library>& library) {
  nb::class_<FusedArgs>(module, "FusedArgs")
      .def(nb::init<const tsm_gemm_args&, std::string, std::vector<FusedArgs::Operand>>())
      .def_ro("args", &FusedArgs::args);
  library
      .def("epilogue_definition",
           [](const Library& self, const char* name) {
             const char* definition = nullptr;
             require(tsm_epilogue_definition(self, name, &definition));
             return definition;
           })
      .def("epilogue_rows", [](const Library& self, const tsm_gemm_args& args, const char* name) {
        std::int64_t rows = 0;
        require(tsm_gemm_epilogue_rows(self, &args, name, &rows));
        return rows;
      });
}

void bind_sparse24(nb::module_& module, nb::class_<Library>& library) {
  using Struct = tsm_sparse24_matrix;
  nb::class_<Struct>(module, "Sparse24Matrix")
      .def("__init__",
           [](Struct* self, tsm_type type, std::int64_t rows, std::int64_t k, tsm_transpose trans,
              std::int64_t ld) {
             new (self) Struct{sizeof(Struct), rows, k, 1, ld, 0, type, TSM_SPARSE_A, trans, 0};
           })
      .def_prop_ro("bytes", [](const Struct& self) {
        std::size_t bytes = 0;
        require(tsm_sparse24_size(&self, &bytes));
        return bytes;
      });
  library
      .def(
          "prune24",
          [](const Library& self, const Struct& matrix, Address dense, Address pruned, Address stream) {
            require(tsm_prune24(self, &matrix, at(dense), at(pruned), at(stream)));
          },
          WithoutGil())
      .def(
          "compress24",
          [](const Library& self, const Struct& matrix, Address dense, Address buffer, std::size_t bytes,
             Address stream) {
            require(tsm_compress24(self, &matrix, at(dense), at(buffer), bytes, at(stream)));
          },
          WithoutGil())
      .def(
          "inspect24",
          [](const Library& self, Address buffer, std::size_t bytes, Address stream) {
            Struct found = TSM_SPARSE24_MATRIX_INIT;
            require(tsm_inspect24(self, at(buffer), bytes, &found, at(stream)));
            return Extents{found.rows, found.k, found.batch, found.type};
          },
          WithoutGil())
      .def(
          "decompress24",
          [](const Library& self, const Struct& matrix, Address buffer, std::size_t bytes, Address dense,
             Address stream) {
            require(tsm_decompress24(self, &matrix, at(buffer), bytes, at(dense), at(stream)));
          },
          WithoutGil());
}

Extents fields_of(const tsm_packed& packed) {
  return {packed.bytes, packed.nonzeros,      packed.m, packed.k, packed.batch,
          packed.type,  packed.largest_packet};
}

void bind_packing(nb::module_& module, nb::class_<Library>& library) {
  using Struct = tsm_weights;
  nb::class_<Struct>(module, "Weights")
      .def("__init__",
           [](Struct* self, tsm_type type, std::int64_t m, std::int64_t k, tsm_transpose trans,
              std::int64_t ld) { new (self) Struct{sizeof(Struct), m, k, 1, ld, 0, type, trans}; });
  library
      .def(
          "packed_size",
          [](const Library& self, const Struct& weights, Address dense, Address stream) {
            std::size_t bytes = 0;
            require(tsm_packed_size(self, &weights, at(dense), &bytes, at(stream)));
            return bytes;
          },
          WithoutGil())
      .def(
          "pack",
          [](const Library& self, const Struct& weights, Address dense, Address buffer, std::size_t bytes,
             Address stream) {
            tsm_packed packed{};
            require(tsm_pack(self, &weights, at(dense), at(buffer), bytes, &packed, at(stream)));
            return fields_of(packed);
          },
          WithoutGil())
      .def(
          "inspect_packed",
          [](const Library& self, Address buffer, std::size_t bytes, Address stream) {
            tsm_packed packed{};
            require(tsm_inspect_packed(self, at(buffer), bytes, &packed, at(stream)));
            return fields_of(packed);
          },
          WithoutGil())
      .def(
          "unpack",
          [](const Library& self, const Struct& weights, Address buffer, std::size_t bytes, Address dense,
             Address stream) {
            require(tsm_unpack(self, &weights, at(buffer), bytes, at(dense), at(stream)));
          },
          WithoutGil());
}

void bind_csr(nb::module_& module, nb::class_<Library>& library) {
  using Struct = tsm_matrix;
  nb::class_<Struct> bound(module, "Matrix");
  bound.def("__init__", [](Struct* self) { new (self) Struct(TSM_MATRIX_INIT); });
  TSM_VALUE(format), TSM_VALUE(type), TSM_VALUE(rows), TSM_VALUE(columns), TSM_ADDRESS(values);
  TSM_VALUE(nnz), TSM_VALUE(index_bits), TSM_ADDRESS(row_offsets), TSM_ADDRESS(column_indices);
  TSM_VALUE(row_stride), TSM_VALUE(column_stride);

  library.def(
      "convert",
      [](const Library& self, const Struct* from, Struct* to, Address stream) {
        require(tsm_convert(self, from, to, 0, at(stream)));
      },
      WithoutGil());
  nb::class_<CsrPlan>(module, "CsrPlan")
      .def(nb::init<Library>())
      .def("analyse_spmv", &CsrPlan::call<tsm_spmv_analyse, Struct*>, WithoutGil())
      .def("analyse_spmm", &CsrPlan::call<tsm_spmm_analyse, Struct*>, WithoutGil())
      .def("spmm", &CsrPlan::call<tsm_spmm, double, Struct*, Struct*, double, Struct*>, WithoutGil())
      .def("spgemm_symbolic", &CsrPlan::call<tsm_spgemm_symbolic, Struct*, Struct*, Struct*>, WithoutGil())
      .def("spgemm_numeric", &CsrPlan::call<tsm_spgemm_numeric, Struct*, Struct*, Struct*>, WithoutGil())
      .def(
          "spmv",
          [](CsrPlan& self, Address stream, double alpha, Struct* a, Address x, double beta, Address y) {
            self.call<tsm_spmv>(stream, alpha, a, at(x), beta, at(y));
          },
          WithoutGil());
}

}  // namespace

NB_MODULE(_native, module) {     // NOLINT(performance-unnecessary-value-param)
  nb::set_leak_warnings(false);  // PyTorch keeps its operators, and so our modules, alive at exit
  nb::exception<Error>(module, "Error", PyExc_RuntimeError).attr("__module__") = "tilesmith";
  nb::class_<Library> library(module, "Library");
  library
      .def(nb::init<const Path&, const std::string&, const std::optional<Path>&>(), nb::arg(), nb::arg(),
           nb::arg().none())
      .def_prop_ro("device",
                   [](const Library& self) {
                     const char* name = nullptr;
                     require(tsm_device_name(self, &name));
                     return name;
                   })
      .def(
          "preload", [](const Library& self) { require(tsm_preload(self)); }, WithoutGil())
      .def("copy", &Library::copy, WithoutGil())
      .def("wait", &Library::wait, WithoutGil());
  bind_tables(module);
  bind_memory(module);
  bind_gemm(module, library);
  bind_definition(module);
  bind_epilogue(module, library);
  bind_sparse24(module, library);
  bind_packing(module, library);
  bind_csr(module, library);
}
