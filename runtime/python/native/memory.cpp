// Arrays, by DLPack.
#include <nanobind/ndarray.h>

#include "runtime/python/native/binding.hpp"

namespace tilesmith::python {
namespace {

struct Memory {
  explicit Memory(std::size_t host_bytes)
      : data(operator new(host_bytes), [](void* memory) { operator delete(memory); }) {}

  // It keeps its library open.
  Memory(const std::shared_ptr<OpenLibrary>& library, std::size_t bytes) {
    void* allocated = nullptr;
    require(tsm_malloc(library->base(), bytes, &allocated));
    data.reset(allocated, [library](void* memory) { tsm_free(library->base(), memory); });
  }

  std::shared_ptr<void> data;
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
      if (tensor->major != 1) throw Failure("its DLPack has the version " + std::to_string(tensor->major));
      if (writable && (tensor->flags & VersionedTensor::is_copied) != 0)
        throw Failure("it exports only a copy");
    }
    array = writable ? nb::ndarray<nb::ro>(nb::cast<nb::ndarray<>>(exporter, false))
                     : nb::cast<nb::ndarray<nb::ro>>(exporter, false);
    if (array.dtype().lanes != 1) throw Failure("its elements are vectors");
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

}  // namespace

void bind_memory(nb::module_& module) {
  nb::class_<Memory>(module, "Memory")
      .def(nb::init<std::size_t>())
      .def(nb::init<const std::shared_ptr<OpenLibrary>&, std::size_t>())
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

}  // namespace tilesmith::python
