// Reads what users type for a parameter, and checks it against the table.
#include <fmt/format.h>

#include <algorithm>

#include "base/files.h"
#include "base/params.h"
#include "base/text.h"

namespace lensref {
namespace {

[[noreturn]] void Refuse(const Param& param, const Value& value, std::string_view wanted) {
  Fail("{} must be {}, not '{}'", param.name, wanted, ToText(value));
}

// Takes a number with the parameter's own unit ("50 mm"), and an f-stop as written ("f/2.8").
std::optional<double> NumberFromText(const Param& param, std::string_view typed) {
  const std::string lower = Lowercase(Trim(typed));
  std::string_view text = lower;
  if (param.unit == "f-stop" && text.starts_with('f'))
    text.remove_prefix(text.starts_with("f/") ? 2 : 1);
  if (text.ends_with(param.unit)) text.remove_suffix(param.unit.size());
  return ParseNumber(text);
}

double CheckNumber(const Param& param, const Value& value) {
  std::optional<double> number;
  if (const auto* given = std::get_if<double>(&value)) number = *given;
  if (const auto* text = std::get_if<std::string>(&value)) number = NumberFromText(param, *text);
  const bool whole = param.type == ParamType::kInteger;
  const bool in_range = number && *number >= param.limits.min && *number <= param.limits.max;
  if (!in_range || (whole && *number != std::floor(*number))) {
    Refuse(param, value,
           fmt::format("a {}number from {} to {}{}{}", whole ? "whole " : "", param.limits.min,
                       param.limits.max, param.unit.empty() || param.unit == "f-stop" ? "" : " ",
                       param.unit == "f-stop" ? "" : param.unit));
  }
  return *number;
}

std::vector<double> CheckList(const Param& param, const Value& value) {
  std::vector<double> list;
  const auto* text = std::get_if<std::string>(&value);
  if (const auto* given = std::get_if<std::vector<double>>(&value)) {
    for (const double element : *given) list.push_back(CheckNumber(param, element));
  } else if (text != nullptr && text->starts_with('[') && text->ends_with(']')) {
    for (const std::string& element : Split(text->substr(1, text->size() - 2), ',')) {
      list.push_back(CheckNumber(param, element));
    }
  }
  if (param.type == ParamType::kVector && list.size() != 3) {
    Refuse(param, value, "three numbers, as in [1, 2, 3]");
  }
  if (list.empty()) Refuse(param, value, "a list of numbers, as in [0, 1, 0]");
  return list;
}

bool CheckFlag(const Param& param, const Value& value) {
  const std::string text = Lowercase(ToText(value));
  if (text == "true" || text == "yes" || text == "on" || text == "1") return true;
  if (text == "false" || text == "no" || text == "off" || text == "0") return false;
  Refuse(param, value, "true or false");
}

std::string CheckChoice(const Param& param, const Value& value) {
  const std::string text = Lowercase(Trim(ToText(value)));
  for (const std::string& choice : param.choices) {
    if (Lowercase(choice) == text) return choice;
  }
  Refuse(param, value, "one of " + Join(param.choices, ", "));
}

std::string CheckFile(const Param& param, const Setting& setting) {
  const auto* text = std::get_if<std::string>(&setting.value);
  if (text == nullptr || text->empty()) Refuse(param, setting.value, "a file name");
  std::string name = *text;
  std::ranges::replace(name, '\\', '/');
  return (Path(setting.folder) / name).string();
}

Value Check(const Param& param, const Setting& setting) {
  switch (param.type) {
    case ParamType::kNumber:
    case ParamType::kInteger:
      return CheckNumber(param, setting.value);
    case ParamType::kVector:
    case ParamType::kList:
      return CheckList(param, setting.value);
    case ParamType::kFlag:
      return CheckFlag(param, setting.value);
    case ParamType::kChoice:
      return CheckChoice(param, setting.value);
    case ParamType::kFile:
      return CheckFile(param, setting);
    case ParamType::kText:
      break;
  }
  return ToText(setting.value);
}

// The first comma that is outside brackets and quotes, or the end.
size_t EndOfSetting(std::string_view text) {
  bool quoted = false;
  bool listed = false;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '"') quoted = !quoted;
    if (!quoted && (text[i] == '[' || text[i] == ']')) listed = text[i] == '[';
    if (text[i] == ',' && !quoted && !listed) return i;
  }
  return text.size();
}

}  // namespace

std::string ToText(const Value& value) {
  if (const auto* flag = std::get_if<bool>(&value)) return *flag ? "true" : "false";
  if (const auto* number = std::get_if<double>(&value)) return fmt::to_string(*number);
  if (const auto* text = std::get_if<std::string>(&value)) return *text;
  if (const auto* list = std::get_if<std::vector<double>>(&value)) {
    std::vector<std::string> elements;
    for (const double element : *list) elements.push_back(fmt::to_string(element));
    return "[" + Join(elements, ", ") + "]";
  }
  return "";
}

std::vector<Setting> ParseSettings(std::string_view text, const Location& where) {
  std::vector<Setting> settings;
  while (!Trim(text).empty()) {
    const std::string_view item = text.substr(0, EndOfSetting(text));
    text.remove_prefix(std::min(item.size() + 1, text.size()));
    const size_t equals = item.find('=');
    if (equals == std::string_view::npos) FailAt(where, "expected key=value, not '{}'", item);
    std::string_view value = Trim(item.substr(equals + 1));
    if (value.size() >= 2 && value.starts_with('"') && value.ends_with('"')) {
      value = value.substr(1, value.size() - 2);
    }
    settings.push_back({std::string(Trim(item.substr(0, equals))), std::string(value), where});
  }
  return settings;
}

PassSpec ParsePassSpec(std::string_view text, const Location& where) {
  const size_t colon = text.find(':');
  PassSpec spec{.name = std::string(Trim(text.substr(0, colon))), .where = where};
  if (colon != std::string_view::npos) spec.settings = ParseSettings(text.substr(colon + 1), where);
  return spec;
}

void ParamTable::Apply(const Setting& setting) const {
  const auto param = std::ranges::find(params_, Lowercase(setting.key), &Param::name);
  if (param == params_.end()) {
    std::vector<std::string> names(params_.size());
    std::ranges::transform(params_, names.begin(), &Param::name);
    FailAt(setting.where, "{}", UnknownName("key", setting.key, names));
  }
  Locate(setting.where, [&] { param->set(Check(*param, setting)); });
}

}  // namespace lensref
