#include <nlohmann/json.hpp>

#include "tests/cli/run_cli.h"

namespace lensref {
namespace {

using test::Containing;
using test::Lensref;
using test::Outcome;

TEST_CASE("parity reports the device, the compiler and each stage") {
  const Outcome run =
      Lensref({"parity", "--backend", "vulkan", "--pass", "lens.vignette", "--json"});
  REQUIRE(run.status == 0);
  const nlohmann::json report = run.Json();
  CHECK(report["device"] != "");
  CHECK(report["compiler"] != "");
  CHECK(report["passes"][0]["name"] == "lens.vignette");
  CHECK(report["passes"][0]["pass"] == true);
  CHECK(report["passes"][0]["stages"][0]["pixels"] > 0);
}

TEST_CASE("parity fails when nothing ran") {
  CHECK(Lensref({"parity", "--pass", "lens.vignette:strength=0"}).status == 1);
}

TEST_CASE("a missing device or compiler is an error, and never a skip") {
  const auto fault = [](std::vector<std::string> options,
                        const std::string& variable = "LENSREF_UNUSED=") {
    options.insert(options.begin(), {"parity", "--pass", "lens.vignette"});
    const Outcome run = Lensref(options, ".", {variable});
    CHECK(run.status == 2);
    return run.err;
  };
  CHECK(fault({}, "VK_ICD_FILENAMES=missing.json") == Containing("no Vulkan device"));
  CHECK(fault({}, "LENSREF_DXC=missing") == Containing("LENSREF_DXC"));
  CHECK(fault({"--device", "abacus"}) == Containing("no device 'abacus'"));
  CHECK(fault({"--backend", "cpu"}) == Containing("needs a GPU"));
}

TEST_CASE("an exported pass runs as custom, between passes on the CPU") {
  const test::TempFolder folder;
  const auto run = [&](const std::vector<std::string>& arguments) {
    return Lensref(arguments, folder.path()).status;
  };
  const auto render = [&](const std::string& output, const std::string& pass) {
    return run({"render", test::SourcePath("scenes/near_blur.toml").string(), "-o", output, "--set",
                "image.width=96,image.height=54", "--pass", "filter.box", "--pass", pass, "--pass",
                "display.tonemap"});
  };
  REQUIRE(run({"passes", "lens.vignette", "--export", "port"}) == 0);
  CHECK(run({"parity", "--pipeline", "port/pipeline.toml", "--against", "lens.vignette"}) == 0);
  CHECK(run({"parity", "--pipeline", "port/pipeline.toml", "--against",
             "lens.vignette:strength=0.5"}) == 1);
  REQUIRE(render("ours.exr", "lens.vignette") == 0);
  REQUIRE(render("port.exr", "custom:pipeline=port/pipeline.toml") == 0);
  CHECK(run({"diff", "ours.exr", "port.exr"}) == 0);
}

}  // namespace
}  // namespace lensref
