#include <unistd.h>

#include <nlohmann/json.hpp>

#include "tests/cli/pictures.h"
#include "tests/cli/run_cli.h"

namespace lensref::test {
namespace {

constexpr char kHostile[] = "<b>&\"'{{data}}<!--<script>.exr";

// 200 pictures, of which one fails.
Outcome DiffWithReports(const TempFolder& folder) {
  WriteSpot(folder / "old" / kHostile);
  WriteSpot(folder / "new" / kHostile, 0.123456f);
  for (int i = 100; i < 299; ++i) {
    for (const char* side : {"old", "new"}) {
      std::filesystem::copy_file(folder / "old" / kHostile,
                                 folder / side / (std::to_string(i) + ".exr"));
    }
  }
  return Lensref({"diff", "old", "new", "--report", "report", "--junit", "junit.xml"},
                 folder.path());
}

TEST_CASE("names stay text in JUnit XML") {
  const TempFolder folder;
  CHECK(DiffWithReports(folder).status == 1);
  const std::string xml = ReadFile(folder / "junit.xml");
  CHECK(xml == Containing(R"(tests="200" failures="1" errors="0")"));
  CHECK(xml ==
        Containing(R"(name="&#60;b&#62;&#38;&#34;&#39;{{data}}&#60;!--&#60;script&#62;.exr")"));
}

TEST_CASE("the report works in a browser") {
  if (RunProgram({"chromium", "--version"}).status != 0) {
    MESSAGE("skipped: chromium is not installed");
    return;
  }
  const TempFolder folder;
  DiffWithReports(folder);
  const Path page = folder.Write(
      "driven.html", ReadFile(folder / "report/index.html") + "<script>" +
                         ReadFile(SourcePath("tests/cli/report_driver.js")) + "</script>");
  // Chromium refuses to start as root with its sandbox on.
  const char* const sandbox = geteuid() == 0 ? "--no-sandbox" : "--no-first-run";
  const std::string dom =
      RunProgram({"chromium", "--headless", sandbox, "--disable-gpu",
                  "--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND",
                  "--user-data-dir=" + (folder / "profile").string(), "--window-size=1400,900",
                  "--virtual-time-budget=60000", "--dump-dom", page.string()})
          .out;
  REQUIRE(dom.substr(0, 100) == Containing("SEEN "));
  const size_t start = dom.find("SEEN ") + 5;
  nlohmann::json seen = nlohmann::json::parse(dom.substr(start, dom.rfind(" END") - start));
  REQUIRE(seen["error"] == nullptr);

  CHECK(seen["verdict"] == "1 of 200 failed");
  CHECK(seen["rows"].size() == 200);
  CHECK(seen["rows"][0] == kHostile);
  CHECK(seen["markup"] == 0);
  CHECK(seen["unpacked"] == 3);  // Only the first row's pictures.
  CHECK(seen["messages"].get<std::string>() == Containing("G differs in 1 pixel"));
  CHECK(seen["readout"].get<std::string>() == Containing("(5, 3)"));
  CHECK(seen["readout"].get<std::string>() == Containing("Test: 0.5000000 0.1234560 0.5000000"));
  // 0.5, 0.123456 and 0.25 in sRGB.
  CHECK(seen["test"] == std::vector{188, 98, 188, 255});
  CHECK(seen["reference"] == std::vector{188, 188, 188, 255});
  CHECK(seen["darker"] == std::vector{137, 137, 137, 255});
  CHECK(seen["second"] == "100.exr");
  CHECK(seen["sorted"].back() == kHostile);
}

}  // namespace
}  // namespace lensref::test
