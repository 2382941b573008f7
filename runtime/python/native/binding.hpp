// What the parts of tilesmith._native share. Addresses and streams are integers.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <bit>

#include "runtime/api/c_guard.hpp"
#include "runtime/on_demand/open_library.hpp"

namespace tilesmith::python {

namespace nb = nanobind;

using Address = std::uintptr_t;
using Extents = std::vector<i64>;
using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

// tilesmith.Error
struct Failure : std::runtime_error {
  using runtime_error::runtime_error;
};

inline void require(tsm_status status) {
  if (status != TSM_SUCCESS) throw Failure(tsm_last_error());
}

// The action's result. Whatever it throws becomes a Failure.
template <class Action>
auto checked(const Action& action) {
  if constexpr (std::is_void_v<decltype(action())>) {
    require(guarded(action));
  } else {
    std::optional<decltype(action())> result;
    require(guarded([&] { result.emplace(action()); }));
    return std::move(*result);
  }
}

inline void* at(Address address) { return std::bit_cast<void*>(address); }

template <class Bound, class Struct, class Pointer>
void bind_address(nb::class_<Bound>& bound, const char* name, Pointer Struct::*member) {
  bound.def_prop_rw(
      name, [member](const Bound& self) { return std::bit_cast<Address>(self.*member); },
      [member](Bound& self, Address address) { self.*member = std::bit_cast<Pointer>(address); });
}

#define TSM_VALUE(member) bound.def_rw(#member, &Struct::member)
#define TSM_ADDRESS(member) bind_address(bound, #member, &Struct::member)

nb::class_<OpenLibrary> bind_library(nb::module_& module);
void bind_tables(nb::module_& module);
void bind_definition(nb::module_& module);
void bind_memory(nb::module_& module);
void bind_gemm(nb::module_& module, nb::class_<OpenLibrary>& library);
void bind_level3(nb::module_& module, nb::class_<OpenLibrary>& library);
void bind_contraction(nb::module_& module, nb::class_<OpenLibrary>& library);
void bind_moe(nb::module_& module, nb::class_<OpenLibrary>& library);
void bind_plans(nb::module_& module);
void bind_sparse24(nb::module_& module, nb::class_<OpenLibrary>& library);
void bind_packing(nb::module_& module, nb::class_<OpenLibrary>& library);
void bind_quantising(nb::module_& module, nb::class_<OpenLibrary>& library);
void bind_csr(nb::module_& module, nb::class_<OpenLibrary>& library);

}  // namespace tilesmith::python
