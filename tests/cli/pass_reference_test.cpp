#include <nlohmann/json.hpp>

#include "tests/cli/run_cli.h"

namespace lensref::test {
namespace {

TEST_CASE("the pass reference is current") {
  const Outcome manual = Lensref({"passes", "--markdown"});
  REQUIRE(manual.status == 0);
  const bool current = manual.out == ReadFile(SourcePath("docs/passes.md"));
  CHECK_MESSAGE(current, "run: build/lensref passes --markdown > docs/passes.md");
}

TEST_CASE("every built-in pass has a picture") {
  const nlohmann::json passes = Lensref({"passes", "--json"}).Json();
  for (const nlohmann::json& pass : passes) {
    const std::string name = pass["name"];
    if (name == "custom") continue;
    CHECK_MESSAGE(std::filesystem::exists(SourcePath("docs/images/passes/" + name + ".jpg")),
                  "run: scripts/pictures ", name);
  }
}

}  // namespace
}  // namespace lensref::test
