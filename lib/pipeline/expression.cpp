#include "pipeline/expression.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <functional>

#include "base/error.h"
#include "base/text.h"

namespace lensref {
namespace {

constexpr int kMaxDepth = 64;

template <class Operation>
Numbers Combine(const Numbers& a, const Numbers& b, Operation operation) {
  if (a.size() != b.size() && a.size() != 1 && b.size() != 1)
    Fail("cannot combine {} numbers with {}", a.size(), b.size());
  Numbers result(std::max(a.size(), b.size()));
  for (size_t i = 0; i < result.size(); ++i)
    result[i] = operation(a[i % a.size()], b[i % b.size()]);
  return result;
}

class ExpressionParser {
 public:
  ExpressionParser(std::string_view text, const NamedNumbers& names) : rest_(text), names_(names) {}

  Numbers Whole() {
    Numbers result = List();
    if (!Trim(rest_).empty()) Fail("unexpected '{}'", Trim(rest_));
    return result;
  }

 private:
  bool Take(char symbol) {
    rest_ = Trim(rest_);
    if (!rest_.starts_with(symbol)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  void Expect(char symbol) {
    if (!Take(symbol)) Fail("expected '{}' before '{}'", symbol, rest_);
  }

  Numbers List() {
    Numbers result;
    do {
      const Numbers item = Sum();
      result.insert(result.end(), item.begin(), item.end());
    } while (Take(','));
    return result;
  }

  Numbers Sum() {
    Numbers result = Product();
    for (;;) {
      if (Take('+')) {
        result = Combine(result, Product(), std::plus());
      } else if (Take('-')) {
        result = Combine(result, Product(), std::minus());
      } else {
        return result;
      }
    }
  }

  Numbers Product() {
    Numbers result = Factor();
    for (;;) {
      if (Take('*')) {
        result = Combine(result, Factor(), std::multiplies());
      } else if (Take('/')) {
        result = Combine(result, Factor(), std::divides());
      } else {
        return result;
      }
    }
  }

  Numbers Factor() {
    if (++depth_ > kMaxDepth) Fail("the expression is nested more than {} deep", kMaxDepth);
    Numbers result = Take('-') ? Combine({0}, Factor(), std::minus()) : Atom();
    --depth_;
    return result;
  }

  Numbers Atom() {
    for (const auto& [open, close] : {std::pair('(', ')'), std::pair('[', ']')}) {
      if (!Take(open)) continue;
      Numbers result = List();
      Expect(close);
      return result;
    }
    if (rest_.empty()) Fail("the expression ends too soon");
    if (std::isalpha(static_cast<unsigned char>(rest_.front())) != 0) {
      const auto end = std::ranges::find_if(
          rest_, [](unsigned char c) { return std::isalnum(c) == 0 && c != '_' && c != '.'; });
      const std::string name(rest_.begin(), end);
      rest_.remove_prefix(name.size());
      return Take('(') ? Call(name) : Lookup(name);
    }
    double number = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), number);
    if (error != std::errc()) Fail("unexpected '{}'", rest_);
    rest_.remove_prefix(end - rest_.data());
    return {number};
  }

  Numbers Call(const std::string& name) {
    using Function = double (*)(double);
    static const std::map<std::string, Function> kFunctions = {{"abs", [](double x) { return std::abs(x); }},
                                                               {"sqrt", [](double x) { return std::sqrt(x); }},
                                                               {"floor", [](double x) { return std::floor(x); }},
                                                               {"ceil", [](double x) { return std::ceil(x); }},
                                                               {"sin", [](double x) { return std::sin(x); }},
                                                               {"cos", [](double x) { return std::cos(x); }},
                                                               {"tan", [](double x) { return std::tan(x); }}};
    Numbers result = Sum();
    if (name == "min" || name == "max") {
      Expect(',');
      result = Combine(result, Sum(), [&](double a, double b) {
        return name == "min" ? std::min(a, b) : std::max(a, b);
      });
    } else if (kFunctions.contains(name)) {
      std::ranges::transform(result, result.begin(), kFunctions.at(name));
    } else {
      Fail("there is no function '{}'", name);
    }
    Expect(')');
    return result;
  }

  // A name, or one element of it, as in "size.x".
  Numbers Lookup(const std::string& name) const {
    if (const auto found = names_.find(name); found != names_.end()) return found->second;
    if (name.size() > 2 && name[name.size() - 2] == '.') {
      const Numbers whole = Lookup(name.substr(0, name.size() - 2));
      const size_t element = std::string_view("xyzw").find(name.back());
      if (element < whole.size()) return {whole[element]};
    }
    std::vector<std::string> known;
    for (const auto& [other, numbers] : names_) known.push_back(other);
    Fail("{}", UnknownName("value", name, known));
  }

  std::string_view rest_;
  const NamedNumbers& names_;
  int depth_ = 0;
};

}  // namespace

Numbers Evaluate(std::string_view text, const NamedNumbers& names) {
  constexpr size_t kMaxLength = 4096;
  if (text.size() > kMaxLength) Fail("an expression has at most {} characters", kMaxLength);
  return ExpressionParser(text, names).Whole();
}

}  // namespace lensref
