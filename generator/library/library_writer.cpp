#include "generator/library/library_writer.hpp"

#include <fmt/core.h>

#include <mutex>

namespace tilesmith {
namespace {

std::string file_name(const Kernel& kernel, const std::string& its_digest, std::string_view extension) {
  return fmt::format("kernels/{}-{}{}", kernel.name, its_digest.substr(0, 8), extension);
}

std::string include_folder_for(const Headers& headers) {
  std::string all;
  for (const auto& [name, text] : headers) all.append(name).append(1, '\0').append(text).append(1, '\0');
  return "include-" + digest(all).substr(0, 8);
}

BuiltLibrary read_library(const Store& store, Table table) {
  LibraryFiles files;
  for (const fs::path& file : files_named_by(table)) files[file] = store.read_checked(file, table.checksums);
  return {std::move(table), std::move(files)};
}

}  // namespace

BuiltLibrary build_library(const LibraryPlan& plan, const Templates& templates, const Target& target,
                           const BuildOptions& options) {
  std::vector<std::string> sources = templates.render(plan.kernels());
  std::vector<std::string> digests(sources.size());
  std::vector<CompiledCode> compiled(sources.size());
  std::mutex reporting;
  std::size_t done = 0;
  parallel_for(sources.size(), options.jobs, [&](std::size_t i) {
    const KernelSource source = templates.source_for(target, sources[i]);
    sources[i] = source.text;
    digests[i] = source.digest;
    if (options.sources_only) return;
    compiled[i] = compile(plan.kernels()[i].kernel.name, source, target, options.optimisation);
    const std::lock_guard lock(reporting);
    if (options.on_progress) options.on_progress(++done, sources.size());
  });

  BuiltLibrary library;
  Table& table = library.table;
  table.target = target.name;
  table.include_folder = include_folder_for(templates.headers());
  table.solutions.assign(plan.solutions.begin(), plan.solutions.end());
  table.tuned = plan.tuned;
  table.tuned_matrices = plan.tuned_matrices;
  table.epilogues = plan.epilogues;
  table.fitted_gpu = plan.calibration.gpu;
  table.constants = plan.calibration.constants;
  for (const auto& [name, text] : templates.headers()) {
    table.headers.push_back(name);
    library.files[table.include_folder + "/" + name] = text;
  }
  for (std::size_t i = 0; i < sources.size(); ++i) {
    Kernel& kernel = table.kernels.emplace_back(plan.kernels()[i].kernel);
    if (kernel.tiling) kernel.tiling->pace = plan.calibration.pace_of(kernel.name);
    // The name changes with the headers that the GPU sees too, which tells tuning that a time is stale.
    kernel.source_file = file_name(kernel, digests[i], ".cu");
    library.files[kernel.source_file] = sources[i];
    if (options.sources_only) continue;
    kernel.code_file = file_name(kernel, digest(compiled[i].code), target.is_amd() ? ".hsaco" : ".cubin");
    if (!compiled[i].portable.empty()) {
      kernel.portable_file = file_name(kernel, digest(compiled[i].portable), ".ptx");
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

}  // namespace tilesmith
