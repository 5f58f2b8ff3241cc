#include <nlohmann/json.hpp>

#include "app/command.h"
#include "base/text.h"
#include "jobs/chains.h"
#include "jobs/param_json.h"
#include "pipeline/export.h"

namespace lensref {
namespace {

const char* TypeName(ParamType type) {
  constexpr const char* kNames[] = {"number", "integer", "flag",   "choice",
                                    "text",   "file",    "vector", "list"};
  return kNames[static_cast<int>(type)];
}

bool HasLimits(const Param& param) { return param.limits.min < param.limits.max; }

Json ToJson(const Param& param) {
  Json json = {{"name", param.name},
               {"type", TypeName(param.type)},
               {"unit", param.unit},
               {"default", ValueJson(param)}};
  if (HasLimits(param)) {
    json["min"] = NumberJson(param, param.limits.min);
    json["max"] = NumberJson(param, param.limits.max);
  }
  if (!param.choices.empty()) json["choices"] = param.choices;
  json["help"] = param.help;
  return json;
}

Json ToJson(const PassType& type) {
  const std::unique_ptr<PassBody> body = type.make();
  const ParamTable table = body->Table();
  Json parameters = Json::array();
  for (const Param& param : table.params()) parameters.push_back(ToJson(param));
  return {{"name", type.name}, {"summary", type.summary}, {"parameters", parameters}};
}

std::string Allowed(const Param& param) {
  if (!param.choices.empty()) return Join(param.choices, ", ");
  if (!HasLimits(param)) return TypeName(param.type);
  return std::string(
      Trim(fmt::format("{} to {} {}", param.limits.min, param.limits.max, param.unit)));
}

void Describe(const PassType& type, Console& console) {
  console.Say("{}: {}\n\n{}", type.name, type.summary, type.description);
  const std::unique_ptr<PassBody> body = type.make();
  const ParamTable table = body->Table();
  for (const Param& param : table.params()) {
    const std::string fallback = ToText(param.get());
    console.Say("\n  {} = {}  ({})\n      {}", param.name, fallback.empty() ? "absent" : fallback,
                Allowed(param), param.help);
  }
}

class Passes : public Command {
 public:
  void Declare(Options& options) override {
    options.Add({.names = "NAME", .help = "One pass, to show its parameters"}, name_);
    options.Add({"--export", "DIR", "Write the pass's HLSL, and a pipeline file that runs it"},
                export_);
  }

  Status Run(Console& console) override {
    if (!export_.empty()) return Export(console);
    if (!name_.empty()) {
      const PassType& type = FindPassType({.name = name_}, AllPasses());
      Describe(type, console);
      console.SayJson(Json::array({ToJson(type)}));
      return Status::kDone;
    }
    Json list = Json::array();
    for (const PassType& type : AllPasses()) {
      console.Say("{:<22} {}", type.name, type.summary);
      list.push_back(ToJson(type));
    }
    console.SayJson(list);
    return Status::kDone;
  }

 private:
  Status Export(Console& console) const {
    if (name_.empty()) Fail("--export needs the name of a pass");
    const PassSpec spec = ParsePassSpec(name_, {});
    const PassType& type = FindPassType(spec, AllPasses());
    if (type.exercises.empty()) Fail("{} has no shaders of its own to export", type.name);
    Json json = ToJson(type);
    for (const Path& file : ExportPass(spec, export_)) {
      console.Say("{}", file.string());
      json["files"].push_back(file.string());
    }
    console.SayJson(Json::array({json}));
    return Status::kDone;
  }

  std::string name_;
  Path export_;
};

}  // namespace

CommandType PassesCommand() {
  return {"passes",
          "List the passes, or show one's parameters",
          {"passes", "passes dof.gather", "passes --json", "passes glare.bloom --export bloom"},
          std::make_unique<Passes>()};
}

}  // namespace lensref
