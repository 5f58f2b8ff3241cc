#include "jobs/parity.h"

#include <nlohmann/json.hpp>

#include "app/shared_options.h"

namespace lensref {
namespace {

Json ToJson(const Agreement& agreement) {
  const WorstPixel& worst = agreement.worst;
  return {{"name", agreement.name},
          {"pass", agreement.Passed()},
          {"max_abs", agreement.max_abs},
          {"pixels", agreement.pixels},
          {"differing", agreement.differing},
          {"non_finite", agreement.not_finite},
          {"worst",
           {{"input", worst.input},
            {"buffer", worst.buffer},
            {"x", worst.x},
            {"y", worst.y},
            {"channel", worst.channel},
            {"slice", worst.slice},
            {"cpu", worst.cpu},
            {"gpu", worst.gpu}}}};
}

Json ToJson(const PassParity& parity) {
  Json json = {{"name", parity.name},
               {"pass", parity.Passed()},
               {"max_abs", parity.MaxAbs()},
               {"stages", Json::array()}};
  for (const Agreement& stage : parity.stages) json["stages"].push_back(ToJson(stage));
  json["end_to_end"] = ToJson(parity.whole);
  if (const Agreement* const fault = parity.FirstFault()) json["first_fault"] = fault->name;
  return json;
}

void Print(const ParityReport& report, Console& console) {
  console.Say("device:   {}\ncompiler: {}\n", report.device, report.compiler);
  Json passes = Json::array();
  for (const PassParity& parity : report.passes) {
    passes.push_back(ToJson(parity));
    console.Say("{:<4} {:<22} {:>3} stages  max_abs {:.2g}", parity.Passed() ? "ok" : "FAIL",
                parity.name, parity.stages.size(), parity.MaxAbs());
    if (const Agreement* const fault = parity.FirstFault())
      console.Say("     {}: {}", fault->name, fault->Describe());
  }
  console.Say("\n{} of {} passes agree", std::ranges::count_if(report.passes, &PassParity::Passed),
              report.passes.size());
  console.SayJson({{"device", report.device},
                   {"compiler", report.compiler},
                   {"pass", report.Passed()},
                   {"passes", passes}});
}

class Parity : public Command {
 public:
  void Declare(Options& options) override {
    options.Add(
        {.names = "SCENE", .help = "A scene; without one, every pass runs on built-in frames"},
        job_.scene);
    DeclarePasses(options, job_.passes);
    DeclareSettings(options, job_.settings);
    DeclareFrames(options, job_.frames);
    DeclareBackend(options, job_.backend);
    options.Add({"--compiler", "dxc|glslang", "By default DXC, where it is found"},
                job_.backend.compiler);
    options.Flag("--validate", job_.backend.validate,
                 "Fail on a compiler warning or a message of the validation layer");
  }

  Status Run(Console& console) override {
    job_.progress = console.ProgressBar("Checking");
    const ParityReport report = RunParity(job_);
    Print(report, console);
    return report.Passed() ? Status::kDone : Status::kComparisonFailed;
  }

 private:
  ParityJob job_;
};

}  // namespace

CommandType ParityCommand() {
  return {"parity",
          "Check the GPU against the CPU, stage by stage",
          {"parity --backend vulkan", "parity --pass dof.gather --validate",
           "parity street.toml --backend d3d12"},
          std::make_unique<Parity>()};
}

}  // namespace lensref
