#include "base/toml.h"

#include <toml++/toml.h>

#include <algorithm>
#include <cctype>

#include "base/text.h"

namespace lensref {
namespace {

// The parser recurses once for each part of a dotted key, with no limit of its own.
constexpr int kMaxKeyParts = 64;

bool BeginsEscape(std::string_view rest) {
  if (rest.empty() || std::string_view("\\\"\r\n").find(rest[0]) != std::string_view::npos) {
    return true;
  }
  const size_t digits = rest[0] == 'u' ? 4 : 8;
  return (rest[0] == 'u' || rest[0] == 'U') && rest.size() > digits &&
         std::ranges::all_of(rest.substr(1, digits),
                             [](unsigned char c) { return std::isxdigit(c) != 0; });
}

// People write "models\new.glb", which TOML would refuse or, worse, read as a line break.
std::string WithForwardSlashes(std::string_view typed) {
  std::string text(typed);
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '\\') continue;
    if (BeginsEscape(typed.substr(i + 1))) {
      ++i;
    } else {
      text[i] = '/';
    }
  }
  return text;
}

// A dot is in a key unless it is a number's, and numbers stand apart, with commas between them.
void CheckKeyParts(std::string_view text, const Path& path) {
  int line = 1;
  int dots = 0;
  char quote = '\0';
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '\n') {
      ++line;
      dots = 0;
      quote = '\0';
    } else if (quote != '\0') {
      if (c == '\\' && quote == '"') ++i;
      if (c == quote && c != '#') quote = '\0';
    } else if (c == '"' || c == '\'' || c == '#') {
      quote = c;
    } else if (c == ',') {
      dots = 0;
    } else if (c == '.' && ++dots > kMaxKeyParts) {
      FailAt({path.string(), line}, "a key has more than {} parts", kMaxKeyParts);
    }
  }
}

class Flattener {
 public:
  explicit Flattener(Path path) : path_(std::move(path)) {}

  Location At(const toml::source_region& source) const {
    return {path_.string(), static_cast<int>(source.begin.line),
            static_cast<int>(source.begin.column)};
  }

  void Add(const toml::table& table, TomlTable flat) {
    for (const auto& [key, node] : table) {
      const std::string name = (flat.name.empty() ? "" : flat.name + ".") + Lowercase(key.str());
      if (const toml::table* const inner = node.as_table()) {
        Add(*inner, {.name = name, .where = At(key.source())});
      } else if (node.is_array_of_tables()) {
        for (const toml::node& item : *node.as_array()) {
          Add(*item.as_table(), {.name = name, .listed = true, .where = At(item.source())});
        }
      } else {
        flat.settings.push_back({std::string(key.str()), ValueOf(node), At(key.source()),
                                 path_.parent_path().string()});
      }
    }
    SortByPlace(flat.settings);
    if (!flat.name.empty() || !flat.settings.empty()) tables_.push_back(std::move(flat));
  }

  std::vector<TomlTable> Take() {
    SortByPlace(tables_);
    return std::move(tables_);
  }

 private:
  template <class Item>
  static void SortByPlace(std::vector<Item>& items) {
    std::ranges::stable_sort(
        items, {}, [](const Item& item) { return std::pair(item.where.line, item.where.column); });
  }

  Value ValueOf(const toml::node& node) const {
    if (const auto* flag = node.as_boolean()) return flag->get();
    if (const auto* text = node.as_string()) return text->get();
    if (const auto* whole = node.as_integer()) return static_cast<double>(whole->get());
    if (const auto* number = node.as_floating_point()) return number->get();
    if (const auto* list = node.as_array()) return ListOf(*list);
    FailAt(At(node.source()), "expected a number, text, true, false, or a list of numbers");
  }

  Value ListOf(const toml::array& list) const {
    std::vector<double> numbers;
    std::vector<std::string> texts;
    for (const toml::node& node : list) {
      const Value value = ValueOf(node);
      if (const auto* number = std::get_if<double>(&value)) numbers.push_back(*number);
      texts.push_back(ToText(value));
    }
    return numbers.size() == texts.size() ? Value(numbers) : Value(Join(texts, ","));
  }

  Path path_;
  std::vector<TomlTable> tables_;
};

}  // namespace

std::vector<TomlTable> ParseToml(std::string_view text, const Path& path) {
  CheckKeyParts(text, path);
  Flattener flattener(path);
  try {
    flattener.Add(toml::parse(WithForwardSlashes(text)), {});
  } catch (const toml::parse_error& error) {
    FailAt(flattener.At(error.source()), "{}", error.description());
  }
  return flattener.Take();
}

}  // namespace lensref
