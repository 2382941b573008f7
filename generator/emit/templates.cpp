#include "generator/emit/templates.hpp"

#include <unistd.h>

#include <nlohmann/json.hpp>

#include "support/process.hpp"

namespace tilesmith {

std::string python_program() {
  const char* chosen = std::getenv("TILESMITH_PYTHON");
  if (chosen != nullptr) return chosen;
  // A package may be installed on another machine than built it.
  return access(TILESMITH_PYTHON, X_OK) == 0 ? TILESMITH_PYTHON : "python3";
}

fs::path installed_data() {
  return fs::read_symlink("/proc/self/exe").parent_path().parent_path() / "share/tilesmith";
}

Templates::Templates(const fs::path& folder)
    : folder_(!folder.empty() ? folder : installed_data() / "templates") {
  const fs::path include = folder_ / "include";
  if (!fs::exists(folder_ / "render.py") || !fs::is_directory(include)) {
    throw std::runtime_error(folder_.string() + ": not a folder of tilesmith's templates");
  }
  add_headers(include);
}

Templates Templates::with_headers_of(const fs::path& subfolder) const {
  Templates more = *this;
  more.add_headers(folder_ / subfolder);
  return more;
}

void Templates::add_headers(const fs::path& include) {
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(include)) {
    if (entry.path().extension() == ".h")
      headers_[entry.path().lexically_relative(include)] = read_file(entry.path());
  }
}

std::vector<std::string> Templates::render(const std::vector<KernelPlan>& plans) const {
  nlohmann::json plan = nlohmann::json::array();
  for (const KernelPlan& each : plans) {
    plan.push_back({{"template", each.template_file}, {"values", nlohmann::json::parse(each.values)}});
  }
  const TemporaryFolder scratch;
  scratch.write("plan.json", plan.dump());
  const Finished run = run_command({python_program(), fs::absolute(folder_ / "render.py"),
                                    scratch / "plan.json", scratch / "sources.json"});
  if (run.status != 0) throw std::runtime_error("cannot render the templates:\n" + run.output);
  return nlohmann::json::parse(read_file(scratch / "sources.json"));
}

KernelSource Templates::source_for(const Target& target, const std::string& text) const {
  const std::string wave_size =
      target.wave_size == 32 ? "" : "#define TSM_WAVE_SIZE " + std::to_string(target.wave_size) + "\n";
  return with_headers(target, wave_size + text);
}

KernelSource Templates::with_headers(const Target& target, const std::string& text) const {
  return with_included_headers(
      text, target.is_amd() ? Platform::hip : Platform::cuda, [&](const std::string& name) {
        return headers_.contains(name) ? std::optional(headers_.at(name)) : std::nullopt;
      });
}

}  // namespace tilesmith
