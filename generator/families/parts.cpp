#include "generator/families/parts.hpp"

#include <nlohmann/json.hpp>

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

void to_json(nlohmann::json& json, const Part& part) {
  json = {{"kind", part.kind}, {"header", part.header}};
}

}  // namespace tilesmith
