#include "runtime/python/native/signature.hpp"

#include <cmath>

namespace tilesmith::python {
namespace {

bool is_number(nb::handle item) { return PyFloat_CheckExact(item.ptr()) || PyLong_CheckExact(item.ptr()); }

class Reader {
 public:
  Reader() {
    tokens_.reserve(32);
    layouts_.reserve(32);
    signature.arrays.reserve(8);
  }

  bool read(const nb::tuple& call) {
    for (std::size_t i = 0; i < call.size(); ++i) {
      const nb::handle item = PyTuple_GET_ITEM(call.ptr(), i);
      if (item.is_none()) continue;
      tokens_.push_back(nb::int_(i));
      if (i < signature.factors.size() && is_number(item)) {
        signature.factors[i] = nb::cast<double>(item);
        mark(Mark::number, signature.factors[i] == 0 ? 0 : 1);
      } else if (!read_item(item, 0)) {
        return false;
      }
    }
    tokens_.push_back(nb::bytes(layouts_.data(), layouts_.size() * sizeof(i64)));
    signature.key = nb::steal(PyTuple_New(std::ssize(tokens_)));
    for (std::size_t i = 0; i < tokens_.size(); ++i)
      PyTuple_SET_ITEM(signature.key.ptr(), i, tokens_[i].release().ptr());
    return true;
  }

  Signature signature;

 private:
  static constexpr int deepest = 4;

  // They set structure apart from values, none of which is an ellipsis.
  enum class Mark { number, negative_zero, sequence, dict, array, operand, count };
  void mark(Mark kind, std::size_t detail) {
    tokens_.push_back(nb::ellipsis());
    tokens_.push_back(
        nb::int_(detail * static_cast<std::size_t>(Mark::count) + static_cast<std::size_t>(kind)));
  }

  // Arrays are matched to a launch's pointers by their addresses, so which of them coincide counts too.
  void add_array(Mark kind, const Signature::Array& array) {
    const auto first_with = [&](const auto& is_same) {
      return static_cast<std::size_t>(std::ranges::find_if(signature.arrays, is_same) -
                                      signature.arrays.begin());
    };
    const std::size_t same_place =
        first_with([&](const auto& other) { return other.address == array.address; });
    const std::size_t same = first_with([&](const auto& other) { return other.object.is(array.object); });
    mark(kind, (same * (signature.arrays.size() + 1) + same_place) * 16 + array.address % 16);
    signature.arrays.push_back(array);
  }

  // Many times faster than by attributes. Returns the address.
  Address read_layout(nb::handle array, const ExchangeApi& exchange) {
    nb::dlpack::dltensor view;
    if (exchange.view(array.ptr(), &view) != 0) throw nb::python_error();
    layouts_.insert(layouts_.end(), {view.device.device_type, view.device.device_id, view.dtype.code,
                                     view.dtype.bits, view.dtype.lanes, view.ndim});
    layouts_.insert(layouts_.end(), view.shape, view.shape + view.ndim);
    layouts_.insert(layouts_.end(), view.strides, view.strides + view.ndim);
    return address_of(view.data) + view.byte_offset;
  }

  bool read_stored(nb::handle operand, nb::handle found) {
    if (found.is_none()) return false;
    const auto& stored = nb::cast<const Stored&>(found);
    add_array(Mark::operand, {operand, stored.address, stored.packed});
    tokens_.push_back(stored.form);
    return true;
  }

  bool read_dict(const nb::dict& dict, int depth) {
    mark(Mark::dict, dict.size());
    for (const auto [name, value] : dict) {
      if (!PyUnicode_CheckExact(name.ptr())) return false;
      tokens_.push_back(nb::borrow(name));
      if (depth == 0 && is_number(value)) {
        signature.named_numbers.emplace_back(name, nb::cast<double>(value));
        mark(Mark::number, 0);
      } else if (!read_item(value, depth + 1)) {
        return false;
      }
    }
    return true;
  }

  bool read_item(nb::handle item, int depth) {
    const KnownTypes& known = KnownTypes::all();
    PyObject* const object = item.ptr();
    if (const ArrayKind* const kind = known.kind_of(item)) {
      add_array(Mark::array, {item, kind->exchange != nullptr ? read_layout(item, *kind->exchange)
                                                              : kind->address_of(item)});
      for (const nb::object& trait : kind->traits) tokens_.push_back(trait(item));
      return true;
    }
    if (nb::isinstance<Stored>(item)) return read_stored(item, item);
    if (const auto operand = known.operands.find(Py_TYPE(object)); operand != known.operands.end())
      return read_stored(item, operand->second(item));
    if (depth == deepest) return false;
    if (PyDict_CheckExact(object)) return read_dict(nb::borrow<nb::dict>(item), depth);
    if (PyTuple_CheckExact(object) || PyList_CheckExact(object)) {
      mark(Mark::sequence, nb::len(item));
      for (const nb::handle each : item) {
        if (!read_item(each, depth + 1)) return false;
      }
      return true;
    }
    if (PyFloat_CheckExact(object) && PyFloat_AS_DOUBLE(object) == 0 &&
        std::signbit(PyFloat_AS_DOUBLE(object))) {
      mark(Mark::negative_zero, 0);
      return true;
    }
    tokens_.push_back(nb::borrow(item));
    return item.is_none() || is_number(item) || PyUnicode_CheckExact(object) || PyBool_Check(object) ||
           PyComplex_CheckExact(object) || PyType_Check(object) ||
           std::ranges::any_of(known.values, [&](nb::handle type) { return nb::isinstance(item, type); });
  }

  std::vector<nb::object> tokens_;
  std::vector<i64> layouts_;
};

}  // namespace

KnownTypes& KnownTypes::all() {
  static auto& known = *new KnownTypes;  // it must not outlive Python's objects by a destructor
  return known;
}

const ArrayKind* KnownTypes::kind_of(nb::handle array) const {
  const auto found = arrays.find(Py_TYPE(array.ptr()));
  return found != arrays.end() ? &found->second : nullptr;
}

std::optional<Signature> Signature::of(const nb::tuple& call) {
  try {
    Reader reader;
    if (reader.read(call)) return std::move(reader.signature);
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_Exception)) throw;  // a sparse or nested tensor has no address or shape
  } catch (const nb::cast_error&) {
    // A number is too large, which the first call of a kind says.
  }
  return std::nullopt;
}

}  // namespace tilesmith::python
