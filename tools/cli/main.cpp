#include <CLI/CLI.hpp>
#include <iostream>

#include "generator/config/keys.hpp"
#include "support/text.hpp"
#include "tools/cli/commands.hpp"
#include "tools/harness/worker.hpp"

namespace tilesmith {
namespace {

// CLI11 2.1 would cut a path at its first space.
CLI::Option* add_path(CLI::App& command, const std::string& name, std::filesystem::path& path,
                      const std::string& help) {
  return command
      .add_option_function<std::string>(
          name, [&path](const std::string& text) { path = text; }, help)
      ->type_name("PATH");
}

void add_source_options(CLI::App& command, SourceOptions& options) {
  command
      .add_option_function<std::vector<std::string>>(
          "CONFIG",
          [&options](const std::vector<std::string>& paths) {
            options.configs.assign(paths.begin(), paths.end());
          },
          "YAML files, or folders of them")
      ->required();
  command.add_option("--target", options.target, "sm_90a. By default the GPU present, else sm_90a");
  command.add_option("-j,--jobs", options.jobs, "Compilers and workers at once")->check(CLI::Range(1, 1024));
  add_path(command, "--templates", options.templates, "Another folder of kernel templates");
}

void add_device_option(CLI::App& command, std::string& device) {
  command.add_option("--device", device, "auto, cuda:N or emulator")->capture_default_str();
}

void add_check_options(CLI::App& command, CheckOptions& options) {
  add_source_options(command, options.source);
  add_device_option(command, options.source.device);
  const auto seconds = [](const std::string& text) {
    const double value = parse_real(text).value_or(0);
    return value > 0 && value <= 1e6 ? "" : "expected seconds, above 0 and at most 1000000";
  };
  command.add_option("--seed", options.seed, "Of the inputs and of sampling")->capture_default_str();
  command
      .add_option("--filter", options.filters,
                  "Only cases whose description holds this; * and ? work; may repeat")
      ->allow_extra_args(false);
  command.add_option("--case", options.case_id, "Only the case with this id");
  command.add_option("--shard", options.shard, "i/n: every n-th case, from the i-th on; i starts at 1");
  command.add_flag("--edges", options.edges,
                   "Add sizes around each kernel's tile, padding and shifted pointers");
  command.add_flag("--all", options.all, "Never sample");
  command.add_option("--sample", options.sample_seconds, "Sample a grid estimated at more seconds than this")
      ->check(seconds)
      ->capture_default_str();
  command.add_option("--max-work", options.max_work,
                     "Multiply-adds in one case, such as 500M. 2G on the emulator");
  command.add_option("--timeout", options.timeout_seconds, "Seconds after which a case counts as hung")
      ->check(seconds)
      ->capture_default_str();
  command.add_option("--opt-levels", options.optimisations, "Build at each level, such as 0,3, and compare")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::Range(0, 3));
  const std::vector<std::string> tools{"memcheck", "racecheck", "synccheck"};
  command.add_flag_callback(
      "--sanitize", [&options, tools] { options.sanitizer_tools = tools; },
      "Rerun under compute-sanitizer's memcheck, racecheck and synccheck");
  command.add_option("--sanitize-with", options.sanitizer_tools, "The same, with only these tools")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember(tools));
  command.add_flag("--coverage", options.coverage, "List the pairs of features that no passed case crosses");
  add_path(command, "--close-gaps", options.close_gaps,
           "With coverage, write a new config that crosses them");
  add_path(command, "--failures", options.failures,
           "Where minimal failing cases go; tilesmith-failures by default");
  add_path(command, "--json", options.json, "Write the results as JSON");
  add_path(command, "--junit", options.junit, "Write the results as JUnit XML");
}

int run(int argc, char** argv) {
  CLI::App app("Generates, checks and tunes GPU kernels for matrix products.", "tilesmith");
  app.set_version_flag("--version", TILESMITH_VERSION);
  app.require_subcommand(1);
  int status = exit_success;
  const auto add = [&](const char* name, const char* help, const auto& action) -> CLI::App& {
    return *app.add_subcommand(name, help)->callback([&status, action] { status = action(); });
  };

  GenerateOptions generating;
  CLI::App& generate_command =
      add("generate", "Write a library. Needs no GPU", [&] { return generate(generating); });
  add_source_options(generate_command, generating.source);
  add_path(generate_command, "-o,--output", generating.output, "The library's folder")->required();
  generate_command.add_flag("--strict", generating.strict,
                            "Fail if a kernel spills registers or has its wgmmas serialised");

  CheckOptions checking;
  add_check_options(
      add("check", "Compare every element of every case with a reference", [&] { return check(checking); }),
      checking);

  TuneOptions tuning;
  CLI::App& tune_command = add("tune", "Check and time the candidates, and write the best as a library",
                               [&] { return tune(tuning); });
  add_source_options(tune_command, tuning.source);
  add_device_option(tune_command, tuning.source.device);
  add_path(tune_command, "-o,--output", tuning.output, "The folder for the library and results.jsonl")
      ->required();
  tune_command.add_option("--seed", tuning.seed, "Of the inputs");

  BenchOptions timing;
  CLI::App& bench_command = add("bench", "Time a library beside cuBLASLt", [&] { return bench(timing); });
  add_path(bench_command, "SHAPES", timing.shapes, "A CSV file of shapes")->required();
  add_path(bench_command, "--library", timing.library, "The library's folder")->required();
  add_path(bench_command, "--csv", timing.csv, "Write a row for each shape");
  add_device_option(bench_command, timing.device);
  bench_command.add_option("--rounds", timing.rounds, "Interleaved rounds")
      ->check(CLI::Range(7, 1000))
      ->capture_default_str();

  add("doctor", "Say what this machine has and lacks", doctor);
  add("keys", "List the keys of a config", [] {
    std::cout << key_reference();
    return exit_success;
  });

  WorkerOptions working;
  CLI::App& worker_command = add("worker", "", [&] {
    serve_jobs(working);
    return exit_success;
  });
  worker_command.group("");  // hidden: sweeps start it
  add_path(worker_command, "--library", working.library, "");
  add_path(worker_command, "--templates", working.templates, "");
  add_device_option(worker_command, working.device);
  worker_command.add_option("--optimisation", working.optimisation);
  worker_command.add_flag("--without-guards", working.without_guards);

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? exit_success : exit_bad_input;
  }
  return status;
}

}  // namespace
}  // namespace tilesmith

int main(int argc, char** argv) {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  try {
    return tilesmith::run(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
    return tilesmith::exit_bad_input;
  }
}
