// --pass, on a pass with every type of parameter. What a frame records must read back the same.
#include "graph/pass.h"

#include <stdexcept>

#include "tests/fuzz/fuzz.h"

namespace lensref {
namespace {

struct Everything {
  enum class Edge { kClamp, kMirror };
  float radius = 1;
  std::optional<float> f_number;
  int taps = 4;
  Float3 tint;
  std::vector<float> curve;
  bool jitter = false;
  Edge edge = Edge::kClamp;
  std::string label;
  std::string image;

  void Declare(ParamTable& table) {
    table.Number("radius", radius, {0, 100}, "px", "");
    table.Number("f_number", f_number, {0.05, 1000}, "f-stop", "");
    table.Integer("taps", taps, {1, 64}, "", "");
    table.Vector("tint", tint, {-1, 1}, "", "");
    table.List("curve", curve, {0, 1e6}, "", "");
    table.Flag("jitter", jitter, "");
    table.Choice("edge", edge, {"clamp", "mirror"}, "");
    table.Text("label", label, "");
    table.File("image", image, "");
  }
};

void PlanNothing(const Everything& /*params*/, Plan& /*plan*/) {}

void Target(std::string_view text) {
  static const PassType kType = DefinePass<Everything, PlanNothing>({.name = "all"});
  const std::string spec = Pass(kType, ParsePassSpec(text, {"--pass"}).settings).Spec();
  // The syntax has no way to write a quote within a value.
  if (text.find('"') != std::string_view::npos) return;
  if (Pass(kType, ParsePassSpec(spec, {}).settings).Spec() != spec) throw std::logic_error(spec);
}

}  // namespace
}  // namespace lensref

LENSREF_FUZZ(lensref::Target)
