#include "runtime/model/epilogues/definition.hpp"

#include <algorithm>
#include <regex>

namespace tilesmith {
namespace {

constexpr std::string_view blanks = " \t\r\n";
constexpr std::size_t longest_name = 64;

std::string_view stripped(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

// What stands before and after the first of the separators.
std::pair<std::string_view, std::string_view> cut(std::string_view text, std::string_view separators) {
  const std::size_t at = std::min(text.find_first_of(separators), text.size());
  return {stripped(text.substr(0, at)), stripped(text.substr(std::min(at + 1, text.size())))};
}

template <class Enum>
Enum named(std::string_view word, const std::string& what) {
  std::string lower(word);
  for (char& letter : lower)
    letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter | ' ') : letter;
  if (const std::optional<Enum> value = from_name<Enum>(lower)) return *value;
  std::string legal;
  for (const auto& [value, name] : names(Enum{})) legal += (legal.empty() ? "" : ", ") + std::string(name);
  throw BadEpilogue(in_quotes(word) + " is no " + what + " (" + legal + ")");
}

std::optional<DataType> optional_type(std::string_view word) {
  return word.empty() ? std::nullopt : std::optional(named<DataType>(word, "type"));
}

void require_name(std::string_view name) {
  if (is_identifier(name) && name.size() <= longest_name && name != "acc") return;
  throw BadEpilogue(in_quotes(name) +
                    " cannot be a name: it takes up to 64 letters, digits and underscores, " +
                    "does not start with a digit, and is not acc");
}

// Where `name =` or `name: type =` ends, if the statement starts so.
std::size_t assignment_in(std::string_view statement) {
  const std::size_t at = statement.find_first_of("=<>!(");
  const bool assigns =
      at != std::string_view::npos && statement[at] == '=' && statement.substr(at, 2) != "==";
  return assigns ? at : std::string_view::npos;
}

}  // namespace

EpilogueDefinition EpilogueDefinition::parse(std::string_view line) {
  if (line.size() > (most_epilogue_outputs + 1) * longest_expression)
    throw BadEpilogue("an expression is over the limit of " + std::to_string(longest_expression) +
                      " characters");
  EpilogueDefinition definition;
  for (bool is_first = true; !line.empty(); is_first = false) {
    const auto [statement, rest] = cut(line, ";");
    if (const std::size_t sign = assignment_in(statement); sign != std::string_view::npos) {
      definition.add_output(statement.substr(0, sign), stripped(statement.substr(sign + 1)));
    } else if (const auto [input, kind] = cut(statement, ":"); !kind.empty() && is_identifier(input)) {
      definition.add_input(input, kind);
    } else if (is_first && !rest.empty() && is_identifier(statement) && statement != "acc") {
      definition.set_name(statement);
    } else if (!statement.empty()) {
      definition.add_output("D", statement);
    }
    line = rest;
  }
  return definition;
}

void EpilogueDefinition::require_new(std::string_view operand) const {
  require_name(operand);
  if (std::ranges::count(inputs, operand, &Input::name) +
          std::ranges::count(outputs, operand, &Output::name) >
      0)
    throw BadEpilogue(in_quotes(operand) + " is given twice");
}

void EpilogueDefinition::add_input(std::string_view input, std::string_view kind_and_type) {
  const auto [kind, type] = cut(stripped(kind_and_type), ":");
  add_input({std::string(input), named<OperandKind>(kind, "kind of input"), optional_type(type)});
}

void EpilogueDefinition::add_input(Input input) {
  require_new(input.name);
  if (input.name == "D") throw BadEpilogue("D is an output");
  if (inputs.size() == most_epilogue_inputs)
    throw BadEpilogue("there are over " + std::to_string(most_epilogue_inputs) + " inputs");
  inputs.push_back(std::move(input));
}

void EpilogueDefinition::add_output(std::string_view name_and_type, std::string_view expression) {
  const auto [output, type] = cut(stripped(name_and_type), ":");
  require_new(output);
  if (outputs.size() == most_epilogue_outputs)
    throw BadEpilogue("there are over " + std::to_string(most_epilogue_outputs) + " outputs");
  if (output == "D" && !type.empty())
    throw BadEpilogue("D has the product's output type, and takes no other");
  // These would be read back as the line's own signs.
  if (const std::size_t sign = expression.find(';'); sign != std::string_view::npos) {
    throw BadEpilogue(std::string(output) + ", column " + std::to_string(sign + 1) +
                      ": expected an operator, found ';'");
  }
  Output added{std::string(output), std::string(expression), optional_type(type)};
  std::ranges::replace_if(
      added.expression, [](char letter) { return blanks.find(letter) != std::string_view::npos; }, ' ');
  outputs.insert(output == "D" ? outputs.begin() : outputs.end(), std::move(added));
}

void EpilogueDefinition::set_name(std::string_view given) {
  require_name(given);
  name = given;
}

std::string EpilogueDefinition::line() const {
  std::string text = name;
  const auto next = [&]() -> std::string& { return text += text.empty() ? "" : "; "; };
  for (const Input& input : inputs)
    next() += input.name + ": " + name_of(input.kind) + (input.type ? ":" + name_of(*input.type) : "");
  for (const Output& output : outputs) {
    next() += output.name + (output.type ? ":" + name_of(*output.type) : "") + " = " +
              std::string(stripped(output.expression));
  }
  return text;
}

std::string with_halves_interleaved(const std::string& line) {
  static const std::regex first(R"(\bfirst(?=\s*\())");
  static const std::regex second(R"(\bsecond(?=\s*\())");
  return std::regex_replace(std::regex_replace(line, first, "even"), second, "odd");
}

}  // namespace tilesmith
