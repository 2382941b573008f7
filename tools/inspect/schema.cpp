// The JSON Schema of the short form, from the declarations of its keys.
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "generator/config/candidates.hpp"
#include "generator/config/contraction_keys.hpp"
#include "generator/config/csr_problem.hpp"
#include "generator/config/routine_problem.hpp"
#include "support/text.hpp"
#include "tools/common/console.hpp"
#include "tools/inspect/inspect.hpp"

namespace tilesmith {
namespace {

using Json = nlohmann::ordered_json;

Json reference(const std::string& name) { return {{"$ref", "#/definitions/" + name}}; }

Json one_or_many(const Json& item) {
  return {{"anyOf", {item, {{"type", "array"}, {"items", item}, {"minItems", 1}}}}};
}

// As YAML reads it.
Json typed(const std::string& text) { return Json::accept(text) ? Json::parse(text) : Json(text); }

template <class Owner>
Json values_to_offer(const Key<Owner>& key) {
  std::vector<std::string> texts = split(key.field.legal, ",");
  for (const auto* more : {&key.search, &key.refine, &key.samples})
    texts.insert(texts.end(), more->begin(), more->end());
  Json values = Json::array();
  for (const std::string& text : texts) {
    const std::string word = trimmed(text);
    if (word.find(' ') != std::string::npos || std::count(values.begin(), values.end(), typed(word)) != 0)
      continue;
    try {
      key.field.parse(word);
      values.push_back(typed(word));
    } catch (const BadValue&) {  // a word of the description
    }
  }
  return values;
}

// Values have other spellings too, so they are offered and not enforced.
template <class Owner>
Json mapping_of() {
  Json properties;
  for (const Key<Owner>& key : keys_of<Owner>()) {
    Json value = {{"type", {"string", "number", "boolean"}}, {"examples", values_to_offer(key)}};
    if (key.field.is_pair) value["type"].push_back("array");
    properties[key.name] = one_or_many(value);
    properties[key.name]["description"] = key.meaning + ". Values: " + key.field.legal;
  }
  return {{"type", "object"}, {"properties", properties}, {"additionalProperties", false}};
}

Json epilogue_mapping() {
  const auto each_is = [](const Json& value, const char* description) {
    return Json{{"type", "object"}, {"additionalProperties", value}, {"description", description}};
  };
  Json kinds = Json::array();
  for (const auto& [kind, name] : names(OperandKind{})) kinds.push_back(name);
  Json outputs = each_is({{"type", {"string", "number"}}},
                         "The expression of each. Any but D may have a type, as in `before:f32`");
  outputs["required"] = Json::array({"D"});
  return {{"type", "object"},
          {"required", Json::array({"Outputs"})},
          {"properties",
           {{"Name", {{"type", "string"}, {"description", "By which calls ask for it"}}},
            {"Inputs", each_is({{"type", "string"}, {"examples", kinds}},
                               "The kind of each, and perhaps its type, as in `matrix:f32`")},
            {"Outputs", outputs}}},
          {"additionalProperties", false}};
}

Json block_of(Json problem, const Json& parameters) {
  problem["properties"]["Sizes"] = one_or_many(Json(problem));
  problem["properties"]["Parameters"] = parameters;
  return problem;
}

}  // namespace

int schema() {
  Json problem = mapping_of<Problem>();
  for (const char* key : {"TransposeA", "TransposeB"}) {
    problem["properties"][key] = one_or_many({{"type", {"boolean", "integer", "string"}}});
    problem["properties"][key]["description"] =
        "Whether this operand is stored transposed, in place of Transpose";
  }
  problem["properties"]["Epilogue"].update(
      one_or_many({{"anyOf", {{{"type", "string"}}, epilogue_mapping()}}}));
  Json parameters = mapping_of<Parameters>();
  for (const std::string& name : shorthand_names())
    parameters["properties"][name] = {{"description", "As in Tensile. It sets other parameters"}};
  const Json group = one_or_many(parameters);
  parameters["properties"]["Groups"] = {
      {"type", "array"},
      {"items", group},
      {"description", "Lists of mappings, each of parameters that are tried together"}};
  Json of_tensors = mapping_of<ContractionProblem>();
  of_tensors["properties"]["Epilogue"].update(
      one_or_many({{"anyOf", {{{"type", "string"}}, epilogue_mapping()}}}));
  of_tensors["patternProperties"]["^[A-Za-z]$"] =
      one_or_many({{"type", {"integer", "number", "string"}}, {"description", "The extent of this index"}});
  const Json block = {
      {"anyOf", {reference("gemm"), reference("routine"), reference("contraction"), reference("csr")}}};
  const Json whole = {
      {"$schema", "http://json-schema.org/draft-07/schema#"},
      {"title", "A tilesmith config, in the short form"},
      {"type", "object"},
      {"required", Json::array({"Problems"})},
      {"properties", {{"Problems", one_or_many(block)}, {"Results", one_or_many({{"type", "string"}})}}},
      {"additionalProperties", false},
      {"definitions",
       {{"gemm", block_of(problem, parameters)},
        {"routine", block_of(mapping_of<RoutineProblem>(), false)},
        {"contraction", block_of(of_tensors, parameters)},
        {"csr", block_of(mapping_of<CsrProblem>(), mapping_of<CsrParameters>())}}}};
  fmt::print("{}\n", whole.dump(1));
  return exit_success;
}

}  // namespace tilesmith
