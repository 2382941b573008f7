// Opening a library, and what it has run.
#include "runtime/python/native/binding.hpp"
#include "support/cache.hpp"

namespace tilesmith::python {
namespace {

void open_library(OpenLibrary* self, const std::optional<fs::path>& path, const std::string& device,
                  const std::optional<fs::path>& overlay, const Generator* generator) {
  checked([&] {
    LibrarySet::Sources sources;
    if (path) sources.own.emplace(*path);
    if (overlay) sources.overlays.emplace_back(*overlay);
    if (generator != nullptr) sources.generator = *generator;
    new (self) OpenLibrary(std::move(sources), open_device(device));
  });
}

void copy(const OpenLibrary& self, Address to, Address from, std::size_t bytes, Address stream) {
  require(tsm_copy(self.base(), at(to), at(from), bytes, at(stream)));
}

// A copy is the C API's way to wait.
void wait(const OpenLibrary& self, Address stream) {
  std::array<char, 2> bytes{};
  require(tsm_copy(self.base(), &bytes[0], &bytes[1], 1, at(stream)));
}

auto problems(OpenLibrary& self) {
  std::vector<std::tuple<std::string, u64, std::string>> all;
  for (const auto& [line, calls, kernel] : checked([&] { return self.usage().problems(self.set()); }))
    all.emplace_back(line, calls, kernel);
  return all;
}

void check_library(const fs::path& bundle) {
  checked([&] {
    const Store store(bundle);
    const Table table = read_table(store);
    for (const auto& [file, sum] : table.checksums) store.read_checked(file, table.checksums);
  });
}

// False if there is no kernel to write.
bool write_table_in_use(OpenLibrary& self, const fs::path& file) {
  return checked([&] {
    const Table table = self.usage().table(self.set());
    write_file(file, bundle_of({{std::string(table_file_name), serialise(table)}}));
    return !table.kernels.empty();
  });
}

}  // namespace

nb::class_<OpenLibrary> bind_library(nb::module_& module) {
  module.def("cache_folder", [] { return checked(cache_folder); });
  module.def("check_library", check_library);
  module.def("begin_call", Generator::begin_call);
  nb::class_<Generator>(module, "Generator")
      .def("__init__",
           [](Generator* self, const fs::path& prefix, const std::string& python) {
             checked([&] { new (self) Generator(prefix, python); });
           })
      .def_prop_ro("identity", &Generator::identity);

  nb::class_<OpenLibrary> library(module, "Library");
  library
      .def("__init__", open_library, nb::arg().none(), nb::arg(), nb::arg().none(), nb::arg().none(),
           WithoutGil())
      .def_prop_ro("device", [](const OpenLibrary& self) { return self.device().info().id; })
      .def_prop_ro("gpu", [](const OpenLibrary& self) { return self.device().info().name; })
      .def_prop_ro("target", [](const OpenLibrary& self) { return self.base()->target().name; })
      .def(
          "preload", [](const OpenLibrary& self) { checked([&] { self.preload(); }); }, WithoutGil())
      .def(
          "lay_over",
          [](OpenLibrary& self, const fs::path& overlay) { checked([&] { self.lay_over(overlay); }); },
          WithoutGil())
      .def("problems", problems, WithoutGil())
      .def("write_table_in_use", write_table_in_use, WithoutGil())
      .def("copy", copy, WithoutGil())
      .def("wait", wait, WithoutGil());
  return library;
}

}  // namespace tilesmith::python
