#include "generator/table/library_writer.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <mutex>

#include "runtime/core/error.hpp"
#include "runtime/core/stack.hpp"

namespace tilesmith {
namespace {

std::string file_name(const Kernel& kernel, const std::string& contents, std::string_view extension) {
  return fmt::format("kernels/{}-{}{}", kernel.name, digest(contents).substr(0, 8), extension);
}

std::set<fs::path> files_named_by(const Table& table) {
  std::set<fs::path> files;
  for (const std::string& header : table.headers) files.insert(fs::path(table.include_folder) / header);
  for (const Kernel& kernel : table.kernels)
    files.insert({kernel.source_file, kernel.code_file, kernel.portable_file});
  files.erase("");
  return files;
}

// Of the library in the folder, if there is one.
std::set<fs::path> files_in(const fs::path& folder) {
  if (!fs::exists(folder / table_file_name)) return {};
  const std::variant<Table, Targets> read = read_table_or_targets(folder);
  if (const Table* const table = std::get_if<Table>(&read)) return files_named_by(*table);
  std::set<fs::path> files;
  for (const std::string& target : std::get<Targets>(read)) {
    if (!fs::exists(folder / target / table_file_name)) continue;
    files.insert(fs::path(target) / table_file_name);
    for (const fs::path& file : files_named_by(read_table(folder, target))) files.insert(target / file);
  }
  return files;
}

BuiltLibrary read_library(const Store& store, Table table) {
  const Parts parts = parts_of(store, table);
  LibraryFiles files;
  for (const fs::path& file : files_named_by(table)) files[file] = parts.read(file);
  return {std::move(table), std::move(files)};
}

// Also removes the folders that this empties.
void remove_files(const fs::path& folder, const std::set<fs::path>& files) {
  for (fs::path file : files) {
    unlink((folder / file).c_str());
    // rmdir leaves alone a folder that holds anything, and a link to one.
    do {
      file = file.parent_path();
    } while (!file.empty() && rmdir((folder / file).c_str()) == 0);
  }
}

}  // namespace

BuiltLibrary build_library(const LibraryPlan& plan, const Templates& templates, const Target& target,
                           const BuildOptions& options) {
  std::vector<std::string> sources = templates.render(plan.kernels());
  for (std::string& source : sources) source = with_wave_size(source, target);
  std::vector<CompiledCode> compiled(sources.size());
  std::mutex reporting;
  std::size_t done = 0;
  parallel_for(options.sources_only ? 0 : sources.size(), options.jobs, [&](std::size_t i) {
    compiled[i] = compile(plan.kernels()[i].kernel.name, sources[i], templates, target, options.optimisation);
    const std::lock_guard lock(reporting);
    if (options.on_progress) options.on_progress(++done, sources.size());
  });

  BuiltLibrary library;
  Table& table = library.table;
  table.target = target.name;
  table.include_folder = "include-" + templates.headers_digest().substr(0, 8);
  table.solutions.assign(plan.solutions().begin(), plan.solutions().end());
  table.tuned = plan.tuned();
  table.tuned_matrices = plan.tuned_matrices();
  table.constants = plan.calibration.constants;
  for (const auto& [name, text] : templates.headers()) {
    table.headers.push_back(name);
    library.files[table.include_folder + "/" + name] = text;
  }
  for (std::size_t i = 0; i < sources.size(); ++i) {
    Kernel& kernel = table.kernels.emplace_back(plan.kernels()[i].kernel);
    if (kernel.tiling) kernel.tiling->pace = plan.calibration.pace_of(kernel.name);
    kernel.source_file = file_name(kernel, sources[i], ".cu");
    library.files[kernel.source_file] = sources[i];
    if (options.sources_only) continue;
    kernel.code_file = file_name(kernel, compiled[i].code, target.is_amd() ? ".hsaco" : ".cubin");
    if (!compiled[i].portable.empty()) {
      kernel.portable_file = file_name(kernel, compiled[i].portable, ".ptx");
      library.files[kernel.portable_file] = std::move(compiled[i].portable);
    }
    kernel.code_bytes = compiled[i].code.size();
    library.files[kernel.code_file] = std::move(compiled[i].code);
    for (const std::string& warning : performance_warnings(compiled[i].log)) {
      library.warnings.push_back(kernel.name + ": " + warning);
    }
  }
  for (const auto& [name, contents] : library.files) table.checksums[name] = checksum(contents);
  return library;
}

LibraryFiles joined(const std::vector<BuiltLibrary>& libraries) {
  LibraryFiles files;
  Targets targets;
  for (const BuiltLibrary& library : libraries) {
    const std::string& target = library.table.target;
    if (std::ranges::count(targets, target) != 0) throw std::invalid_argument(target + " is given twice");
    targets.push_back(target);
    const fs::path folder = libraries.size() > 1 ? target : "";
    for (const auto& [name, contents] : library.files) files[folder / name] = contents;
    files[folder / table_file_name] = serialise(library.table);
  }
  if (libraries.size() > 1) files[std::string(table_file_name)] = serialise(targets);
  return files;
}

std::vector<BuiltLibrary> read_libraries(const Store& store) {
  const std::variant<Table, Targets> read = read_table_or_targets(store);
  if (const Table* const table = std::get_if<Table>(&read)) return {read_library(store, *table)};
  std::vector<BuiltLibrary> libraries;
  for (const std::string& target : std::get<Targets>(read))
    libraries.push_back(read_library(store.within(target), read_table(store, target)));
  return libraries;
}

void require_library_folder(const fs::path& folder) {
  if (folder.empty()) throw std::runtime_error("the output folder's name is empty");
  require_writable(folder / table_file_name);
  try {
    files_in(folder);
  } catch (const Error& error) {
    throw std::runtime_error(
        fmt::format("{}; it will not be replaced, so move it or choose another folder", error.what()));
  }
}

void write_library(const LibraryFiles& files, const fs::path& folder) {
  std::vector<fs::path> order;
  std::vector<fs::path> tables;  // the outermost last
  for (const auto& entry : files) {
    const fs::path name = entry.first;
    (name.filename() == table_file_name ? tables : order).push_back(name);
  }
  std::ranges::sort(tables, std::greater(), &fs::path::has_parent_path);
  for (const fs::path& table : tables) require_library_folder((folder / table).parent_path());
  order.insert(order.end(), tables.begin(), tables.end());
  std::set<fs::path> old_files = files_in(folder);

  std::set<fs::path> added;
  try {
    for (const fs::path& name : order) {
      if (!fs::exists(folder / name)) added.insert(name);
      write_file(folder / name, files.at(name));
      old_files.erase(name);
    }
  } catch (...) {
    remove_files(folder, added);
    throw;
  }
  remove_files(folder, old_files);
}

}  // namespace tilesmith
