#include "base/params.h"

#include "tests/support/check.h"

namespace lensref::test {
namespace {

enum class Edge { kClamp, kRepeat };

struct Example {
  float radius = 0.6f;
  std::optional<float> f_number;
  int taps = 4;
  bool jitter = false;
  Edge edge = Edge::kClamp;
  Float3 tint;
  std::string mask;

  void Declare(ParamTable& table) {
    table.Number("radius", radius, {0, 10}, "px", "");
    table.Number("f_number", f_number, {0.5, 32}, "f-stop", "");
    table.Integer("taps", taps, {1, 8}, "", "");
    table.Flag("jitter", jitter, "");
    table.Choice("edge", edge, {"clamp", "repeat"}, "");
    table.Vector("tint", tint, {0, 1}, "", "");
    table.File("mask", mask, "");
  }
};

Example Parse(std::string_view text) {
  Example example;
  for (const Setting& setting : ParseSettings(text, {"scene.toml", 7}))
    TableOf(example).Apply(setting);
  return example;
}

TEST_CASE("settings are read as people type them") {
  const Example example = Parse(
      R"(radius=2px, f_number=f/2.8,taps=3.0,Jitter=TRUE,edge=Repeat,tint=[1, 0.5, 0],mask="a,b\c.png")");
  CHECK(example.radius == 2);
  CHECK(example.f_number == 2.8f);
  CHECK(example.taps == 3);
  CHECK(example.jitter);
  CHECK(example.edge == Edge::kRepeat);
  CHECK(example.tint == Float3{1, 0.5f, 0});
  CHECK(example.mask == "a,b/c.png");
}

TEST_CASE("a bad setting is refused with its place and cause") {
  const std::pair<const char*, const char*> cases[] = {
      {"raduis=1", "scene.toml:7: unknown key 'raduis'; did you mean 'radius'?"},
      {"radius=11", "radius must be a number from 0 to 10 px, not '11'"},
      {"radius=nan", "radius must be a number"},
      {"radius=2 mm", "radius must be a number"},
      {"taps=2.5", "taps must be a whole number"},
      {"edge=wrap", "edge must be one of clamp, repeat"},
      {"tint=[1,0]", "tint must be three numbers"},
      {"jitter=maybe", "jitter must be true or false"},
      {"radius", "expected key=value"}};
  for (const auto& bad : cases) CHECK(ErrorOf([&] { Parse(bad.first); }) == Containing(bad.second));
}

TEST_CASE("defaults are shown as they were written") {
  Example example;
  CHECK(ToText(TableOf(example).params()[0].get()) == "0.6");
}

}  // namespace
}  // namespace lensref::test
