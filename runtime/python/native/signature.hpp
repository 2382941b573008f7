// All of a Python call that decides how it runs, and apart from that what may differ between its repeats.
#pragma once

#include <nanobind/ndarray.h>

#include "runtime/python/native/gemm.hpp"

namespace tilesmith::python {

// DLPack's table of a framework's C functions, at major version 1.
struct ExchangeApi {
  std::uint32_t major;
  std::uint32_t minor;
  const ExchangeApi* older;
  std::array<void*, 3> for_owned_tensors;
  int (*view)(void* array, nb::dlpack::dltensor* found);  // 0, or it sets Python's error
};

// How to read one framework's arrays. Each function takes an array.
struct ArrayKind {
  nb::object address;
  std::vector<nb::object> traits;         // their results, together, tell two layouts apart
  nb::object allocator;                   // gives a function that makes arrays like it
  const ExchangeApi* exchange = nullptr;  // if there is one, it tells the type, device, shape and strides

  Address address_of(nb::handle array) const { return nb::cast<Address>(address(array)); }
};

// A compressed operand whose buffer has been checked.
struct Stored {
  Address address;
  nb::object form;  // equal for operands that run alike
  std::optional<tsm_packed> packed;
};

// The types that a signature may hold, beside Python's own. Of arrays and operands, subclasses do not count.
struct KnownTypes {
  static KnownTypes& all();

  const ArrayKind* kind_of(nb::handle array) const;

  std::map<PyTypeObject*, ArrayKind> arrays;
  std::map<PyTypeObject*, nb::object> operands;  // with a function that gives a Stored, or None
  std::vector<nb::object> values;                // which never change, such as dtypes
};

struct Signature {
  struct Array {
    nb::handle object;
    Address address;
    std::optional<tsm_packed> packed = {};
  };

  // Nothing if the call holds something unknown. Its first two items are alpha and beta.
  static std::optional<Signature> of(const nb::tuple& call);

  nb::object key;
  std::vector<Array> arrays;
  std::array<std::optional<double>, 2> factors;
  std::vector<std::pair<nb::handle, double>> named_numbers;  // the values of dicts
};

}  // namespace tilesmith::python
