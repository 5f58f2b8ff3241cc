#include <nlohmann/json.hpp>

#include "image/colour.h"
#include "tests/cli/pictures.h"
#include "tests/cli/run_cli.h"

namespace lensref::test {
namespace {

class DiffFixture {
 protected:
  Outcome Diff(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), "diff");
    return Lensref(arguments, folder_.path());
  }

  TempFolder folder_;
};

TEST_CASE_FIXTURE(DiffFixture, "diff gives 0 for equal, 1 for different and 2 for unreadable") {
  WriteSpot(folder_ / "a.exr");
  WriteSpot(folder_ / "b.exr", 1.5f);
  folder_.Write("broken.exr", "not a picture");
  CHECK(Diff({"a.exr", "a.exr"}).status == 0);
  CHECK(Diff({"a.exr", "broken.exr"}).status == 2);
  CHECK(Diff({"a.exr", "absent.exr"}).status == 2);
  CHECK(Diff({"a.exr", "b.exr", "--metrics", "flop"}).err == Containing("did you mean 'flip'"));
  CHECK(Diff({"a.exr", "b.exr", "--noise"}).err == Containing("variance.R"));
  CHECK(Diff({"a.exr", "b.exr", "--max-differing", "0.01"}).status == 0);

  const Outcome different = Diff({"a.exr", "b.exr", "--json", "--metrics", "flip,ssim"});
  const nlohmann::json json = different.Json();
  CHECK(different.status == 1);
  CHECK(json["pass"] == false);
  CHECK(json["max_abs"] == 1);
  CHECK(json["non_finite"] == 0);
  CHECK(json["rmse"].get<double>() == Near(std::sqrt(1.0 / 1152), 1e-7));
  CHECK(json["rmse_tonemapped"].get<double>() == Near((0.6 - 1.0 / 3) / std::sqrt(1152), 1e-7));
  CHECK(json["psnr"].get<double>() == Near(10 * std::log10(1152), 1e-4));
  CHECK(json["energy_ratio"].get<double>() == Near(577.0 / 576, 1e-7));
  CHECK(json["flip"] > 0);
  CHECK(json["ssim"] < 1);
}

TEST_CASE_FIXTURE(DiffFixture, "a NaN gives status 1 and is counted, under each metric") {
  WriteSpot(folder_ / "good.exr");
  WriteSpot(folder_ / "nan.exr", NAN);
  for (const auto& [reference, test] :
       {std::pair{"good.exr", "nan.exr"}, {"nan.exr", "good.exr"}, {"nan.exr", "nan.exr"}}) {
    for (const char* option : {"--metrics=flip,ssim", "--max-flip=1", "--max-rmse=9", "--noise"}) {
      const Outcome outcome = Diff({reference, test, option, "--json"});
      CHECK(outcome.status == 1);
      CHECK(outcome.Json()["non_finite"] == 1);
    }
  }
}

TEST_CASE_FIXTURE(DiffFixture, "the heat map shows where, and never overwrites an input") {
  WriteSpot(folder_ / "a.exr");
  WriteSpot(folder_ / "b.exr", 0.51f);
  Diff({"a.exr", "b.exr", "--heatmap", "heat.png"});
  const Spot spot = MeasureSpot(*ReadColour(folder_ / "heat.png"), 0);
  CHECK(spot.x == Near(5.5, 1e-6));
  CHECK(spot.y == Near(3.5, 1e-6));
  CHECK(Diff({"a.exr", "b.exr", "--heatmap", "./a.exr"}).status == 2);
}

TEST_CASE_FIXTURE(DiffFixture, "folders fail when empty, or when either lacks a file") {
  folder_.Write("old/notes.txt", "");
  folder_.Write("new/notes.txt", "");
  CHECK(Diff({"old", "new"}).status == 1);
  WriteSpot(folder_ / "old/shots/a.exr");
  CHECK(Diff({"old", "new"}).out == Containing("the test folder has no such file"));
  CHECK(Diff({"new", "old"}).status == 1);
  WriteSpot(folder_ / "new/shots/a.exr");
  CHECK(Diff({"old/", "new"}).status == 0);

  WriteSpot(folder_ / "old/b.exr");
  folder_.Write("new/b.exr", "not a picture");
  const Outcome outcome = Diff({"old", "new", "--json", "--junit", "junit.xml"});
  CHECK(outcome.status == 2);
  CHECK(outcome.Json()["pass"] == false);
  CHECK(outcome.Json()["files"][1]["pass"] == true);
  CHECK(ReadFile(folder_ / "junit.xml") == Containing(R"(tests="2" failures="0" errors="1")"));
}

}  // namespace
}  // namespace lensref::test
