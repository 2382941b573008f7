// Python works out the first call of each signature, and its plan then serves the repeats.
#include "runtime/python/native/signature.hpp"

namespace tilesmith::python {
namespace {

// The fields of a launch that point to arrays.
template <class Visit>
void for_each_pointer(GemmArguments& args, const Visit& visit) {
  std::apply([&](auto&... pointers) { (visit(pointers), ...); },
             std::tie(args.a, args.b, args.c, args.d, args.e, args.workspace, args.bias, args.alpha_vector,
                      args.alpha_on_device, args.beta_on_device, args.scale_a, args.scale_b, args.scale_c,
                      args.scale_d, args.amax, args.bias_gradient, args.quantized_d));
  for (tsm_epilogue_operand& operand : args.operands) visit(operand.data);
}

// What Python's side tells of the call that it has just made: see _launch.py.
struct Recording {
  explicit Recording(nb::handle from)
      : library(from.attr("library")),
        route(nb::cast<OpenLibrary::Route>(from.attr("route"))),
        launches(nb::cast<std::vector<GemmArguments>>(from.attr("launches"))),
        written(nb::cast<std::vector<nb::object>>(from.attr("written"))),
        unread(nb::cast<std::vector<nb::object>>(from.attr("unread"))),
        workspace(from.attr("workspace")),
        stream(from.attr("stream")),
        claim(from.attr("claim")) {}

  nb::object library;
  OpenLibrary::Route route;  // of no library, if the launches are a group
  std::vector<GemmArguments> launches;
  std::vector<nb::object> written;
  std::vector<nb::object> unread;
  nb::object workspace;
  nb::object stream;
  nb::object claim;
};

// A call's arrays are numbered: first the caller's, and then those that it allocates.
class Plan {
 public:
  // Null unless the launches point to each array that the call reads or writes, and to nothing else.
  static std::shared_ptr<const Plan> of(Signature call, Recording made, nb::handle result) {
    const auto plan = std::make_shared<Plan>();
    plan->owner_ = made.library;
    plan->library_ = nb::cast<OpenLibrary*>(made.library);
    plan->route_ = made.route;
    plan->stream_ = made.stream;
    plan->claim_ = made.claim;
    for (const nb::object& array : made.written) plan->written_.push_back(plan->number_of(array, call));
    plan->result_ = plan->outline_of(result, call);
    if (!made.workspace.is_none()) plan->number_of(made.workspace, call);
    plan->launches_ = std::move(made.launches);
    return plan->match_pointers(call, made.unread) && plan->match_numbers(call) ? plan : nullptr;
  }

  // None if Python must work this call out too. Then nothing has been launched.
  nb::object run(Signature& call) const {
    if (route_.library != nullptr && !library_->is_current(route_)) return nb::none();
    const nb::object current = stream_();
    if (current.is_none()) return nb::none();
    Stream const stream = at(nb::cast<Address>(current));
    for (const std::size_t array : written_) {
      if (!nb::cast<bool>(claim_(call.arrays[array].object))) return nb::none();
    }
    std::vector<nb::object> allocated;
    allocated.reserve(allocators_.size());
    for (const auto& [allocator, kind] : allocators_) {
      const nb::object& array = allocated.emplace_back(allocator());
      call.arrays.push_back({array, kind->address_of(array)});
    }
    // Closing the library would unload kernels that the graph holds.
    if (!is_kept_open_ && stream != nullptr && library_->device().is_capturing(stream)) {
      owner_.inc_ref();
      is_kept_open_ = true;
    }

    const std::vector<GemmArguments> launches = launches_for(call);
    const tsm_status status = [&] {
      const nb::gil_scoped_release without_gil;
      return guarded([&] {
        if (route_.library == nullptr) return library_->grouped_gemm(plain_groups(launches), stream);
        OpenLibrary::repeat(route_, launches.front().plain(), stream);
      });
    }();
    // Arrays may overlap this time, so that one must be copied.
    if (status == TSM_INVALID_ARGUMENT || status == TSM_NOT_SUPPORTED) return nb::none();
    require(status);
    return filled(result_, call);
  }

 private:
  // An array, or a list or dict of outlines.
  struct Outline {
    std::optional<std::size_t> array;
    std::vector<nb::object> names;
    std::vector<Outline> parts;
  };
  static constexpr std::size_t none = -1;

  // One that the caller did not give is added to the call's.
  std::size_t number_of(nb::handle array, Signature& call) {
    const auto found =
        std::ranges::find_if(call.arrays, [&](const auto& each) { return each.object.is(array); });
    if (found != call.arrays.end()) return found - call.arrays.begin();
    const ArrayKind* const kind = KnownTypes::all().kind_of(array);
    if (kind != nullptr) allocators_.emplace_back(kind->allocator(array), kind);
    call.arrays.push_back({array, kind != nullptr ? kind->address_of(array) : 0});
    return call.arrays.size() - 1;
  }

  Outline outline_of(nb::handle result, Signature& call) {
    Outline outline;
    if (nb::isinstance<nb::dict>(result)) {
      for (const auto [name, part] : nb::borrow<nb::dict>(result)) {
        outline.names.push_back(nb::borrow(name));
        outline.parts.push_back(outline_of(part, call));
      }
    } else if (nb::isinstance<nb::list>(result)) {
      for (const nb::handle part : result) outline.parts.push_back(outline_of(part, call));
    } else {
      outline.array = number_of(result, call);
    }
    return outline;
  }

  static nb::object filled(const Outline& outline, const Signature& call) {
    if (outline.array) return nb::borrow(call.arrays[*outline.array].object);
    nb::list list;
    nb::dict dict;
    for (std::size_t i = 0; i < outline.parts.size(); ++i) {
      if (outline.names.empty()) {
        list.append(filled(outline.parts[i], call));
      } else {
        dict[outline.names[i]] = filled(outline.parts[i], call);
      }
    }
    return outline.names.empty() ? nb::object(list) : nb::object(dict);
  }

  bool match_pointers(const Signature& call, std::span<const nb::object> unread) {
    std::set<Address> unused;
    for (const Signature::Array& array : call.arrays) {
      if (std::ranges::none_of(unread, [&](nb::handle each) { return each.is(array.object); }))
        unused.insert(array.address);
    }
    bool are_known = true;
    for (GemmArguments& args : launches_) {
      for_each_pointer(args, [&](const void* pointer) {
        const auto found = std::ranges::find(call.arrays, address_of(pointer), &Signature::Array::address);
        pointers_.push_back(pointer != nullptr ? found - call.arrays.begin() : none);
        if (pointer == nullptr) return;
        are_known = are_known && found != call.arrays.end();
        unused.erase(address_of(pointer));
      });
    }
    return are_known && unused.empty();
  }

  // The numbers in a dict are an epilogue's inputs.
  bool match_numbers(const Signature& call) {
    std::set<std::size_t> used;
    for (const GemmArguments& args : launches_) {
      for (const tsm_epilogue_operand& operand : args.operands) {
        const auto found = std::ranges::find_if(call.named_numbers, [&](const auto& number) {
          return nb::cast<std::string_view>(number.first) == operand.name;
        });
        numbers_.push_back(found != call.named_numbers.end() ? found - call.named_numbers.begin() : none);
        if (numbers_.back() != none) used.insert(numbers_.back());
      }
    }
    return used.size() == call.named_numbers.size();
  }

  std::vector<GemmArguments> launches_for(const Signature& call) const {
    std::vector<GemmArguments> launches = launches_;
    auto array = pointers_.begin();
    auto number = numbers_.begin();
    for (GemmArguments& args : launches) {
      if (args.sparse == TSM_PACKED_A) args.packed = call.arrays[*array].packed.value();
      for_each_pointer(args, [&]<class T>(T*& pointer) {
        if (const std::size_t own = *array++; own != none)
          pointer = static_cast<T*>(at(call.arrays[own].address));
      });
      for (tsm_epilogue_operand& operand : args.operands) {
        if (const std::size_t own = *number++; own != none) operand.value = call.named_numbers[own].second;
      }
      args.alpha = call.factors[0].value_or(args.alpha);
      args.beta = call.factors[1].value_or(args.beta);
    }
    return launches;
  }

  nb::object owner_;
  OpenLibrary* library_ = nullptr;
  OpenLibrary::Route route_;
  nb::object stream_;
  nb::object claim_;
  std::vector<GemmArguments> launches_;
  std::vector<std::size_t> pointers_;  // for each of the launches' pointers, its array
  std::vector<std::size_t> numbers_;   // and for each of their epilogues' operands, its named number
  std::vector<std::size_t> written_;
  std::vector<std::pair<nb::object, const ArrayKind*>> allocators_;
  Outline result_;
  mutable bool is_kept_open_ = false;
};

// The GIL guards it.
class Plans {
 public:
  nb::object run(const nb::tuple& call) const {
    if (size() == 0) return nb::none();
    std::optional<Signature> signature = Signature::of(call);
    if (!signature) return nb::none();
    // The reference keeps the plan, whatever other threads do to the dict.
    const nb::object found = nb::borrow(PyDict_GetItem(plans_.ptr(), signature->key.ptr()));
    return found.is_valid() ? nb::cast<const Plan&>(found).run(*signature) : nb::none();
  }

  void remember(const nb::tuple& call, nb::handle recording, nb::handle result) {
    constexpr std::size_t most_plans = 4096;
    const std::optional<Signature> signature = Signature::of(call);
    const std::shared_ptr<const Plan> plan =
        signature ? Plan::of(*signature, Recording(recording), result) : nullptr;
    if (!plan) return;
    if (plans_.size() == most_plans) clear();
    plans_[signature->key] = plan;
  }

  void clear() { plans_.clear(); }
  std::size_t size() const { return plans_.size(); }

 private:
  nb::dict plans_;
};

PyTypeObject* kept(nb::handle type) { return reinterpret_cast<PyTypeObject*>(type.inc_ref().ptr()); }

}  // namespace

void bind_plans(nb::module_& module) {
  module.def("know_arrays", [](const nb::type_object& type, const nb::object& address,
                               const std::vector<nb::object>& traits, const nb::object& allocator) {
    KnownTypes::all().arrays.try_emplace(kept(type), address, traits, allocator);
  });
  module.def("know_exchange", [](const nb::type_object& type, const nb::capsule& table,
                                 const std::vector<nb::object>& traits) {
    const auto* const exchange = static_cast<const ExchangeApi*>(table.data("dlpack_exchange_api"));
    if (exchange->major != 1 || exchange->view == nullptr) return;
    ArrayKind& kind = KnownTypes::all().arrays.at(reinterpret_cast<PyTypeObject*>(type.ptr()));
    kind.exchange = exchange;
    kind.traits = traits;
  });
  module.def("know_operands", [](const nb::type_object& type, const nb::object& stored) {
    KnownTypes::all().operands.try_emplace(kept(type), stored);
  });
  module.def("know_values", [](nb::object type) { KnownTypes::all().values.push_back(std::move(type)); });
  nb::class_<Stored>(module, "Stored")
      .def(
          "__init__",
          [](Stored* self, Address address, nb::object form, const std::optional<PackedFields>& packed) {
            new (self)
                Stored{address, std::move(form), packed ? std::optional(packed_from(*packed)) : std::nullopt};
          },
          nb::arg(), nb::arg(), nb::arg().none());
  nb::class_<Plan>(module, "Plan").doc() = "How a call ran.";
  nb::class_<Plans>(module, "Plans")
      .def(nb::init<>())
      .def("run", &Plans::run)
      .def("remember", &Plans::remember)
      .def("clear", &Plans::clear)
      .def("__len__", &Plans::size);
}

}  // namespace tilesmith::python
