// `init` and `schema`.
#include <nlohmann/json.hpp>

#include "base/text.h"
#include "tests/cli/run_cli.h"

namespace lensref::test {
namespace {

TEST_CASE("init makes a folder that passes its golden check, and overwrites nothing") {
  const TempFolder folder;
  REQUIRE(Lensref({"init", "new"}, folder.path()).status == 0);
  CHECK(Lensref({"golden", "check", "new"}, folder.path()).status == 0);

  // Every default that the scene shows in a comment can be switched on as it stands.
  std::string uncommented;
  for (const std::string& line : Split(ReadFile(folder / "new/scene.toml"), '\n')) {
    const bool is_default = line.starts_with("# ") && line.find(" = ") != std::string::npos &&
                            line.find(" = ...") == std::string::npos;
    uncommented += line.substr(is_default ? 2 : 0) + "\n";
  }
  folder.Write("new/scene.toml", uncommented);
  CHECK(Lensref({"golden", "check", "new"}, folder.path()).status == 0);

  const Outcome again = Lensref({"init", "new"}, folder.path());
  CHECK(again.status == 2);
  CHECK(again.err == Containing("scene.toml"));
  CHECK(ReadFile(folder / "new/scene.toml") == uncommented);
}

TEST_CASE("the schema has every table, and every parameter of every pass") {
  const nlohmann::json tables = Lensref({"schema"}).Json()["properties"];
  CHECK(tables["camera"]["properties"]["blades"]["maximum"] == 16);
  CHECK(tables["time"]["properties"]["shutter_timing"]["default"] == "trailing");
  CHECK(tables["image"]["additionalProperties"] == false);

  const nlohmann::json passes = Lensref({"passes", "--json"}).Json();
  const nlohmann::json& cases = tables["pass"]["items"]["allOf"];
  REQUIRE(cases.size() == passes.size());
  for (size_t i = 0; i < passes.size(); ++i) {
    CHECK(cases[i]["if"]["properties"]["type"]["const"] == passes[i]["name"]);
    CHECK(cases[i]["then"]["properties"].size() == passes[i]["parameters"].size() + 1);
  }
}

}  // namespace
}  // namespace lensref::test
