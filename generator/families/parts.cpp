#include "generator/families/parts.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "runtime/model/epilogues/fields.hpp"

namespace tilesmith {

const OperandParts& operand_parts(OperandFormat format) {
  static const OperandParts dense{{"DenseByTma", "tsm/operands/dense_tma.h"},
                                  {"DenseByThreads", "tsm/operands/dense_copied.h"},
                                  {"DenseByBufferLoads", "tsm/operands/amd/dense_buffered.h"},
                                  {"DenseByDataMover", "tsm/operands/amd/dense_moved.h"},
                                  {"DenseByElement", "tsm/operands/elements.h"}};
  static const OperandParts sparse24{{"Sparse24ByBulkCopy", "tsm/operands/sparse24_bulk.h"},
                                     {"Sparse24ByThreads", "tsm/operands/sparse24_copied.h"},
                                     {"Sparse24ByBufferLoads", "tsm/operands/amd/sparse24_buffered.h"},
                                     {"Sparse24ByDataMover", "tsm/operands/amd/sparse24_moved.h"},
                                     {"Sparse24ByElement", "tsm/operands/elements.h"}};
  // The bitmap family's templates name the others themselves.
  static const OperandParts packed{.by_element = {"PackedByElement", "tsm/operands/elements.h"}};
  // The quantised family names Hopper's itself, since it has further arguments.
  static const OperandParts quantised{
      .by_buffer_loads = {"MxByBufferLoads", "tsm/operands/amd/mx_buffered.h"},
      .by_element = {"QuantisedByElement", "tsm/operands/quantised_elements.h"}};
  switch (format) {
    case OperandFormat::quantised: return quantised;
    case OperandFormat::sparse24: return sparse24;
    case OperandFormat::packed: return packed;
    case OperandFormat::dense: break;
  }
  return dense;
}

bool has_parts(const ProblemType& type, Part OperandParts::*way) {
  return std::ranges::none_of(
      both_sides, [&](Side side) { return (operand_parts(type.formats.of(side)).*way).kind.empty(); });
}

nlohmann::json scheduler_values(const ProblemType& type, const Target& target, const std::string& further) {
  nlohmann::json values = type.routed ? Part{"RoutedScheduler", "tsm/schedules/routed.h"}
                                      : Part{"PersistentScheduler", "tsm/schedules/persistent.h"};
  values.update({{"products", type.grouped ? target.most_groups() : 1}, {"further", further}});
  return values;
}

void add_pattern_values(std::string& values, const Tiling& tiling) {
  const bool takes_triangles = tiling.takes(Pattern::lower_d);
  const bool takes_staircases = tiling.takes(Pattern::rising_a) || tiling.takes(Pattern::rising_b);
  // No call with a pattern has any other epilogue.
  const bool may_serve = tiling.is_general() ||
                         tiling.type.epilogue == epilogue_of({.output = tiling.type.output, .reads_c = true});
  if (!(takes_triangles || takes_staircases) || !may_serve) return;
  nlohmann::json all = nlohmann::json::parse(values);
  nlohmann::json& scheduler = all.at("scheduler");
  const std::string chiplets = scheduler.at("further");
  scheduler["header"] = "tsm/schedules/patterned.h";
  scheduler["further"] = fmt::format("{}, Patterned<Tile, {}, {}>", chiplets.empty() ? ", 1" : chiplets,
                                     takes_triangles, takes_staircases);
  values = all.dump();
}

void to_json(nlohmann::json& json, const Part& part) {
  json = {{"kind", part.kind}, {"header", part.header}};
}

}  // namespace tilesmith
