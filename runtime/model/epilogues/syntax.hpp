// The text of one expression, as a tree. Nothing here knows what a name means.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace tilesmith {

constexpr std::size_t longest_expression = 4096;
constexpr int deepest_expression = 64;

// A mistake in an epilogue.
class BadEpilogue : public std::runtime_error {
 public:
  using runtime_error::runtime_error;
  BadEpilogue(int column, const std::string& cause)
      : runtime_error("column " + std::to_string(column) + ": " + cause) {}
};

struct Term {
  enum class Kind { number, name, call };

  Kind kind = Kind::number;
  int column = 0;    // from 1
  std::string name;  // an operator is a call, and has its own sign here
  double number = 0;
  std::vector<Term> arguments;
};

// Throws BadEpilogue.
Term parse_expression(std::string_view text);

// Letters, digits and underscores, with no digit first.
bool is_identifier(std::string_view text);

// Users' text, fit for a message.
std::string in_quotes(std::string_view text);

}  // namespace tilesmith
