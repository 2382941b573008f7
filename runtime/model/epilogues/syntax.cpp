#include "runtime/model/epilogues/syntax.hpp"

#include <algorithm>
#include <charconv>
#include <span>

namespace tilesmith {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool is_in_word(char letter) {
  return is_digit(letter) || letter == '_' || ((letter | ' ') >= 'a' && (letter | ' ') <= 'z');
}

// Operators bind as in C and Python, but comparisons do not chain.
class Parser {
 public:
  explicit Parser(std::string_view text) : text_(text) {}

  Term whole() {
    Term term = comparison();
    if (!rest().empty()) fail_to_find("an operator");
    return term;
  }

 private:
  std::string_view rest() {
    at_ = std::min(text_.find_first_not_of(" \t\r\n", at_), text_.size());
    return text_.substr(at_);
  }
  int column() { return static_cast<int>(text_.size() - rest().size()) + 1; }

  std::string_view word() {
    const std::string_view ahead = rest();
    return {ahead.begin(), std::ranges::find_if_not(ahead, is_in_word)};
  }

  [[noreturn]] void fail_to_find(const std::string& wanted) {
    if (rest().starts_with("**") || rest().starts_with('^'))
      throw BadEpilogue(column(), "there are no powers; multiply, or use sqrt, exp and log");
    const std::string found = rest().empty()   ? "the end"
                              : word().empty() ? in_quotes(rest().substr(0, 1))
                                               : in_quotes(word());
    throw BadEpilogue(column(), "expected " + wanted + ", found " + found);
  }

  bool takes(std::string_view sign) {
    if (!rest().starts_with(sign) || rest().starts_with("**")) return false;
    at_ += sign.size();
    return true;
  }

  // A call with no arguments yet; it has no name if none of the signs comes next.
  Term sign_among(std::initializer_list<std::string_view> signs) {
    Term call{Term::Kind::call, column()};
    for (const std::string_view sign : signs) {
      if (call.name.empty() && takes(sign)) call.name = sign;
    }
    return call;
  }

  // `left` becomes the first argument.
  static void join(Term& left, Term call, Term right) {
    call.arguments.push_back(std::move(left));
    call.arguments.push_back(std::move(right));
    left = std::move(call);
  }

  Term comparison() {
    const auto comparing = [&] { return sign_among({"<=", ">=", "==", "!=", "<", ">"}); };
    Term left = sum();
    if (Term call = comparing(); !call.name.empty()) join(left, std::move(call), sum());
    if (const Term next = comparing(); !next.name.empty())
      throw BadEpilogue(next.column, "comparisons do not chain; multiply them, as in (a < b) * (b < c)");
    return left;
  }

  Term chain(std::initializer_list<std::string_view> signs, Term (Parser::*operand)()) {
    Term left = (this->*operand)();
    for (Term call = sign_among(signs); !call.name.empty(); call = sign_among(signs)) {
      count(call.column);
      join(left, std::move(call), (this->*operand)());
    }
    return left;
  }
  Term sum() { return chain({"+", "-"}, &Parser::product); }
  Term product() { return chain({"*", "/"}, &Parser::factor); }

  // A chain deepens the tree too, and all that walks it recurses.
  void count(int place) {
    constexpr int most_signs = 256;
    if (++signs_ > most_signs) throw BadEpilogue(place, "it has over 256 operators");
  }

  Term factor() {
    if (++depth_ > deepest_expression)
      throw BadEpilogue(column(), "it nests over " + std::to_string(deepest_expression) + " deep");
    Term term = sign_among({"-", "+"});
    if (term.name.empty()) {
      term = primary();
    } else if (Term operand = factor(); term.name == "+") {
      term = std::move(operand);
    } else {
      term.arguments.push_back(std::move(operand));
    }
    --depth_;
    return term;
  }

  Term primary() {
    if (takes("(")) {
      Term inner = comparison();
      if (!takes(")")) fail_to_find("')'");
      return inner;
    }
    if (!rest().empty() && (is_digit(rest()[0]) || rest()[0] == '.')) return number();
    Term term{Term::Kind::name, column(), std::string(word())};
    if (term.name.empty()) fail_to_find("a number, a name or '('");
    at_ += term.name.size();
    if (!takes("(")) return term;
    term.kind = Term::Kind::call;
    do term.arguments.push_back(comparison());
    while (takes(","));
    if (!takes(")")) fail_to_find("',' or ')'");
    return term;
  }

  Term number() {
    Term term{Term::Kind::number, column()};
    const std::span ahead(rest());
    const auto [end, error] = std::from_chars(ahead.data(), ahead.data() + ahead.size(), term.number);
    if (error == std::errc::result_out_of_range) throw BadEpilogue(term.column, "the number is out of range");
    if (error != std::errc()) fail_to_find("a number");
    at_ += end - ahead.data();
    return term;
  }

  std::string_view text_;
  std::size_t at_ = 0;
  int depth_ = 0;
  int signs_ = 0;
};

}  // namespace

Term parse_expression(std::string_view text) {
  if (text.size() > longest_expression)
    throw BadEpilogue("it is over the limit of " + std::to_string(longest_expression) + " characters");
  return Parser(text).whole();
}

bool is_identifier(std::string_view text) {
  return !text.empty() && !is_digit(text[0]) && std::ranges::all_of(text, is_in_word);
}

std::string in_quotes(std::string_view text) {
  constexpr std::size_t longest = 40;
  std::string shown(text.substr(0, longest));
  std::ranges::replace_if(
      shown, [](char letter) { return letter < ' ' || letter > '~'; }, '?');
  return "'" + shown + (text.size() > longest ? "...'" : "'");
}

}  // namespace tilesmith
