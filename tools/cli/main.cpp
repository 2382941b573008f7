#include <fmt/core.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <iostream>

#include "generator/config/keys.hpp"
#include "support/files.hpp"
#include "support/standard_streams.hpp"
#include "support/text.hpp"
#include "tools/bench/bench.hpp"
#include "tools/check/check.hpp"
#include "tools/common/console.hpp"
#include "tools/common/ranks.hpp"
#include "tools/common/source_options.hpp"
#include "tools/generate/generate.hpp"
#include "tools/generate/migrate.hpp"
#include "tools/generate/supply.hpp"
#include "tools/harness/worker.hpp"
#include "tools/inspect/inspect.hpp"
#include "tools/interface/checker.hpp"
#include "tools/interface/operation.hpp"
#include "tools/operations/csr/matrix_commands.hpp"
#include "tools/operations/gemm/tune/race.hpp"
#include "tools/report/report.hpp"
#include "tools/tune/tune.hpp"

namespace tilesmith {
namespace {

constexpr const char* only_gpus = "auto, cuda:N or hip:N";

// CLI11 2.1 would cut a path at its first space.
CLI::Option* add_path(CLI::App& command, const std::string& name, std::filesystem::path& path,
                      const std::string& help) {
  return command
      .add_option_function<std::string>(
          name, [&path](const std::string& text) { path = text; }, help)
      ->type_name("PATH");
}

CLI::Option* add_output(CLI::App& command, const std::string& name, std::filesystem::path& path,
                        const std::string& help) {
  const auto take = [&path, name](const std::string& text) {
    // An unset variable of the shell must not pass for an output that was not asked for.
    if (text.empty()) throw CLI::ValidationError(name, "the name is empty");
    path = descriptor_named_by(text) == STDOUT_FILENO ? reserve_standard_output() : text;
  };
  return command.add_option_function<std::string>(name, take, help)->type_name("PATH");
}

void add_inputs(CLI::App& command, const std::string& name, std::vector<std::filesystem::path>& inputs,
                const std::string& help) {
  command
      .add_option_function<std::vector<std::string>>(
          name,
          [&inputs](const std::vector<std::string>& paths) { inputs.assign(paths.begin(), paths.end()); },
          help)
      ->required();
}

template <class Options>
void add_build_options(CLI::App& command, Options& options) {
  command.add_option("-j,--jobs", options.jobs, "Compilers and workers at once")->check(CLI::Range(1, 1024));
  add_path(command, "--templates", options.templates, "Another folder of kernel templates");
}

void add_source_options(CLI::App& command, SourceOptions& options, const std::string& name = "CONFIG",
                        const std::string& help = "YAML files, or folders of them") {
  add_inputs(command, name, options.configs, help);
  command.add_option("--target", options.target,
                     "Such as sm_90a, sm_80 or gfx942. By default the GPU present, else sm_90a");
  add_build_options(command, options);
}

void add_device_option(CLI::App& command, std::string& device,
                       const char* choices = "auto, cuda:N, hip:N or emulator") {
  command.add_option("--device", device, choices)->capture_default_str();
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
                   "Add sizes around each kernel's tile, padding, shifted pointers, NaN and infinities");
  command.add_flag("--all", options.all, "Never sample");
  command.add_flag("--allow-unsupported", options.allow_unsupported,
                   "Pass even if nothing in one of the files is supported");
  command
      .add_option("--per-kernel", options.per_kernel,
                  "Sample so many cases of every kernel, whatever that takes")
      ->check(CLI::Range(1, 1000000))
      ->excludes("--all");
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
  add_output(command, "--close-gaps", options.close_gaps,
             "With coverage, write a new config that crosses them");
  add_output(command, "--failures", options.failures,
             "Where minimal failing cases go; tilesmith-failures by default");
  add_output(command, "--json", options.json, "Write the results as JSON");
  add_output(command, "--junit", options.junit, "Write the results as JUnit XML");
  command.add_flag("--list", options.list, "Print the cases that would run, with their ids, and run nothing")
      ->excludes("--json", "--junit", "--coverage", "--close-gaps");
}

void add_generate_options(CLI::App& command, GenerateOptions& options) {
  add_source_options(command, options.source);
  CLI::Option* const target = command.get_option("--target");
  target->join(',')->description(target->get_description() + ". May repeat");
  add_output(command, "-o,--output", options.output, "The library's folder")->required();
  command.add_flag(
      "--strict", options.strict,
      "Fail if a kernel spills registers or has its wgmmas serialised, or nothing in a file is supported");
  command.add_flag("--allow-unsupported", options.allow_unsupported,
                   "With --strict, pass over a file in which nothing is supported");
  command.add_flag("--discard-tuning", options.discard_tuning,
                   "Replace a library even if that loses tuned shapes");
}

void add_bundle_options(CLI::App& command, BundleOptions& options) {
  add_inputs(command, "LIBRARY", options.libraries, "Folders or bundles, each for other targets");
  add_output(command, "-o,--output", options.output, "The file")->required();
}

void add_migrate_options(CLI::App& command, MigrateOptions& options) {
  add_path(command, "OLD", options.library, "A folder or a bundle")->required();
  add_output(command, "-o,--output", options.output, "The new one, of the same kind. It may be OLD itself")
      ->required();
  add_build_options(command, options);
}

void add_supply_options(CLI::App& command, SupplyOptions& options) {
  command.group("");  // hidden: the Python package runs it
  command.add_option("PART", options.part)->required();
  command.add_option("--target", options.target)->required();
  add_path(command, "--input", options.input, "");
  command.add_option("--subject", options.subject);
  command.add_option("--python", options.python);
  add_path(command, "--output", options.output, "")->required();
}

void add_publish_options(CLI::App& command, PublishOptions& options) {
  add_output(command, "-o,--output", options.output, "The folder for the library and results.jsonl");
  command
      .add_option("--max-kernels", options.max_kernels,
                  "Keep only so many tuned kernels: those that lose least")
      ->check(CLI::Range(1, 10000));
}

void add_tune_options(CLI::App& command, TuneOptions& options) {
  add_source_options(command, options.source, "INPUT",
                     "Configs, CSV files of shapes, logs of cuBLASLt, hipBLASLt, TunableOp or tilesmith, or "
                     "LibraryLogic files");
  add_device_option(command, options.source.device, only_gpus);
  add_publish_options(command, options.publish);
  command.add_option("--budget", options.budget,
                     "Time for the search, such as 90s, 5m or 2h. 10m, or none with --exhaustive");
  command.add_flag("--exhaustive", options.exhaustive, "Time every legal candidate");
  command.add_flag("--dry-run", options.dry_run, "List the problems and the planned work. Needs no GPU");
  command.add_option("--shard", options.shard, "i/n: every n-th problem, from the i-th on; i starts at 1");
  command.add_option("--seed", options.seed, "Of the inputs");
  add_path(command, "--matrices", options.matrices,
           "The folder of the Matrix Market files that a list names");
}

void add_merge_options(CLI::App& command, MergeOptions& options) {
  add_source_options(command, options.source, "INPUT",
                     "Folders of tune or their results.jsonl; with --json, reports of check");
  add_publish_options(command, options.publish);
  command.add_option("--gpu", options.gpu, "Use only the results from GPUs whose name holds this");
  add_output(command, "--json", options.json, "Write one report from those of check's shards");
}

void add_race_options(CLI::App& command, RaceOptions& options) {
  add_source_options(command, options.source, "TUNING", "Two folders of tune, or their .jsonl");
  command.get_option("TUNING")->expected(2);
  add_device_option(command, options.source.device, only_gpus);
  add_output(command, "--csv", options.csv, "Write a row for each problem");
}

void add_explain_options(CLI::App& command, ExplainOptions& options) {
  command.add_option("SETTINGS", options.settings, "A problem, as KEY=VALUE in the keys of a config")
      ->required();
  add_path(command, "--library", options.library, "The library's folder")->required();
  add_path(command, "--overlay", options.overlay, "Another library, laid over it")
      ->envname("TILESMITH_OVERLAY");
  command
      .add_option("--workspace", options.workspace_bytes,
                  "The call's workspace in bytes. By default all that it would like")
      ->check(CLI::NonNegativeNumber);
  command.add_option("--top", options.top, "Rows of the ranking")
      ->check(CLI::PositiveNumber)
      ->capture_default_str();
}

void add_inspect_options(CLI::App& command, InspectOptions& options) {
  add_path(command, "LIBRARY", options.library, "A folder or a bundle")->required();
  command.add_option("KERNEL", options.kernel, "A kernel's name, or a part of some names; * and ? work");
  command.add_option("--target", options.target, "Only this target's kernels");
  command.add_flag("--json", options.json, "Print JSON");
  command.add_flag("--asm", options.assembly, "Print the assembly, with the main loop marked");
}

void add_report_options(CLI::App& command, ReportOptions& options) {
  add_inputs(command, "INPUT", options.inputs,
             "Any of: bench's .csv, check's .json, tune's folder or .jsonl, a library or a bundle");
  add_output(command, "-o,--output", options.output,
             "The page; or, if it ends in .svg, only the chart of speeds")
      ->required();
  command.add_option("--gpu", options.gpu, "Show only the tuning results from GPUs whose name holds this");
  command.add_option("--target", options.target,
                     "Show only this target. By default the first one's tuning results, and all kernels");
}

void add_bench_options(CLI::App& command, BenchOptions& options) {
  add_path(command, "SHAPES", options.shapes, "A CSV file of shapes, or of sparse matrices")->required();
  add_path(command, "--matrices", options.matrices, "The folder of the list's Matrix Market files");
  add_path(command, "--library", options.library, "The library's folder")->required();
  add_output(command, "--csv", options.csv, "Write a row for each shape");
  add_device_option(command, options.device, only_gpus);
  command.add_option("--rounds", options.rounds, "Interleaved rounds")
      ->check(CLI::Range(7, 1000))
      ->capture_default_str();
  command.add_flag("--all-kernels", options.all_kernels,
                   "Also time the library's best kernel for each shape, to judge its choice");
  command
      .add_flag("--selection", options.selection,
                "Time only opening the library and choosing kernels. Needs no GPU")
      ->excludes("--csv");
}

void add_matrix_commands(CLI::App& app, int& status) {
  CLI::App& matrix = *app.add_subcommand("matrix", "Describe, convert and multiply Matrix Market files")
                          ->require_subcommand(1);
  matrix.footer("Example: tilesmith matrix info graph.mtx.gz");
  const auto options = std::make_shared<MatrixOptions>();
  const auto add = [&](const char* name, const char* help, int (*action)(const MatrixOptions&),
                       const std::string& example) -> CLI::App& {
    CLI::App& command = *matrix.add_subcommand(name, help)->callback([&status, options, action] {
      status = action(*options);
    });
    command.footer("Example: tilesmith matrix " + (name + (" " + example)));
    add_path(command, "FILE", options->first, "A .mtx file, plain or gzipped")->required();
    command.add_flag("--json", options->json, "Print the description as JSON");
    add_device_option(command, options->device);
    add_path(command, "--library", options->library, "Take the kernels from this library");
    return command;
  };
  add("info", "Count a matrix's entries and sum them", describe_matrix, "graph.mtx.gz --json");
  CLI::App& convert = add("convert", "Sort a matrix, and add up its duplicates", convert_matrix,
                          "a.mtx --transpose -o at.mtx.gz");
  add_output(convert, "OUT,-o,--output", options->output,
             "Write the result; gzipped if the name ends in .gz");
  convert.add_flag("--transpose", options->transpose, "Transpose it, without conjugating");
  convert.add_flag("--drop-zeros", options->drop_zeros, "Leave out explicit zeros");
  convert.add_flag("--general", options->general, "Write both halves of a symmetric matrix");
  CLI::App& multiply =
      add("multiply", "Multiply two sparse matrices", multiply_matrices, "a.mtx b.mtx -o c.mtx");
  add_path(multiply, "SECOND", options->second, "By default the first, transposed if it is not square");
  add_output(multiply, "-o,--output", options->output, "Write the product; gzipped if the name ends in .gz");
  multiply.add_flag("--transpose", options->transpose, "Transpose the second");
  multiply.add_option("--index-bits", options->index_bits, "64 allows a product of over 2^31 entries")
      ->check(CLI::IsMember({32, 64}));
  for (CLI::App* command : {&convert, &multiply})
    command->add_option("--format", options->format, "Of the output")
        ->check(CLI::IsMember({"coordinate", "array"}));
}

int run(int argc, char** argv) {
  CLI::App app("Generates, checks and tunes GPU kernels for matrix products.", "tilesmith");
  app.set_version_flag("--version", TILESMITH_VERSION);
  app.require_subcommand(1);
  int status = exit_success;
  const auto add = [&](const char* name, const char* help, const auto& action) -> CLI::App& {
    return *app.add_subcommand(name, help)->callback([&status, action] { status = action(); });
  };
  const auto add_command = [&]<class Options>(
                               const char* name, const char* help, int (*action)(const Options&),
                               void (*declare)(CLI::App&, Options&), const std::string& example) {
    const auto options = std::make_shared<Options>();
    declare(*add(name, help, [=] { return action(*options); })
                 .footer("Example: tilesmith " + (name + (" " + example))),
            *options);
  };
  add_command("generate", "Write a library. Needs no GPU", generate, add_generate_options,
              "configs/library --target sm_90a -o library");
  add_command("bundle", "Check libraries, and join them in one file", bundle, add_bundle_options,
              "tuned_h100 tuned_mi300 -o kernels.tsm");
  add_command("migrate", "Rebuild a library of an older tilesmith. Needs no GPU", migrate,
              add_migrate_options, "old.tsm -o new.tsm");
  add_command("check", "Compare every element of every case with a reference", check, add_check_options,
              "my.yaml --edges --json report.json");
  add_command("tune", "Check and time the candidates, and write the best as a library", tune,
              add_tune_options, "cublaslt.log --budget 3m -o tuned");
  add_command("merge", "Join the output of shards. Needs no GPU", merge, add_merge_options,
              "part1 part2 -o tuned");
  add_command("race", "Check and time the winners of two tunings against each other", race, add_race_options,
              "quick thorough --csv race.csv");
  add_command("bench", "Time a library beside cuBLASLt, cuSPARSELt or cuSPARSE", bench, add_bench_options,
              "shapes.csv --library tuned --csv times.csv");
  add_command("explain", "Say which kernel a library runs for a problem, and why", explain,
              add_explain_options, "--library tuned DataType=bf16 Transpose=TN M=4096 N=48 K=4096");
  add_command("inspect", "Show kernels' registers, occupancy, main loops or assembly. Needs no GPU", inspect,
              add_inspect_options, "library 'mma_f16*TN' --asm");
  add_command("report", "Write one HTML page of times, candidates, failures and kernels", report,
              add_report_options, "tuned times.csv report.json -o report.html");
  add_command("supply", "", supply, add_supply_options, "catalogue --target sm_90a --output catalogue.tsm");
  add_matrix_commands(app, status);
  add("doctor", "Say what this machine has and lacks", doctor).footer("Example: tilesmith doctor");
  add("schema", "Print a JSON Schema of configs, for editors", schema)
      .footer("Example: tilesmith schema > config.schema.json");
  add("keys", "List the keys of a config", [] {
    fmt::print("{}", key_reference());
    return exit_success;
  }).footer("Example: tilesmith keys | grep Split");

  WorkerOptions working;
  CLI::App& worker_command = add("worker", "", [&] {
    const Operation& operation =
        operation_that([&](const Operation& each) { return each.name == working.operation; });
    serve_jobs(working, std::bind_front(&Checker::new_runner, &operation.checker));
    return exit_success;
  });
  worker_command.group("");  // hidden: sweeps start it
  worker_command.add_option("OPERATION", working.operation);
  add_path(worker_command, "--templates", working.templates, "");
  add_device_option(worker_command, working.device);
  worker_command.add_option("--optimisation", working.optimisation);
  worker_command.add_flag("--without-guards", working.without_guards);

  // Under mpirun only the first rank speaks. Workers inherit its variables, and answer on stdout.
  app.parse_complete_callback([&] {
    if (is_follower() && !worker_command.parsed()) std::ignore = std::freopen("/dev/null", "w", stdout);
  });
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() != 0 && app.get_subcommands().empty()) {
      std::cerr << (argc > 1 ? "error: " + quote(argv[1]) + " is no command\n\n" : "") << app.help();
      return exit_bad_input;
    }
    return app.exit(error) == 0 ? exit_success : exit_bad_input;
  }
  return status;
}

}  // namespace
}  // namespace tilesmith

int main(int argc, char** argv) {
  try {
    tilesmith::prepare_standard_streams();
    const int status = tilesmith::run(argc, argv);
    tilesmith::require_printed();
    return status;
  } catch (const std::bad_alloc&) {
    std::cerr << "error: out of memory: the input needs more than the limit of this process or machine\n";
    return tilesmith::exit_bad_input;
  } catch (const std::exception& error) {
    std::cerr << "error: " << tilesmith::error_text(error) << '\n';
    return tilesmith::exit_bad_input;
  }
}
