// No command writes over a file that it reads, or leaves an old report to pass for its own.
#include "tests/cli/pictures.h"
#include "tests/cli/run_cli.h"

namespace lensref::test {
namespace {

using Words = std::vector<std::string>;

TEST_CASE("an output that is also an input is refused, and the file stays") {
  const TempFolder folder;
  const auto run = [&](const Words& words) {
    return Lensref(words, folder.path(), {"LENSREF_CACHE=" + (folder / "cache").string()});
  };
  folder.Write("scene.toml", TinyScene(kWideOpen));
  for (const char* name : {"a.exr", "b.png", "z.exr", "f.1.exr", "f.2.exr"})
    WriteSpot(folder / name);
  std::filesystem::create_symlink("z.exr", folder / "link.exr");
  REQUIRE(run({"render", "scene.toml", "-o", "card/frames/truth.exr"}).status == 0);

  const std::pair<const char*, Words> clashes[] = {
      {"a.exr", {"apply", "a.exr", "-o", "./a.exr", "--pass", "filter.box"}},
      {"f.1.exr", {"apply", "f.#.exr", "-o", "f.#.exr", "--resume"}},
      {"z.exr",
       {"apply", "a.exr", "--depth", "link.exr", "--from", "raw:depth=planar", "-o", "z.exr"}},
      {"b.png", {"apply", "a.exr", "--pass", "display.overlay:image=b.png", "-o", "b.png"}},
      {"a.exr",
       {"render", "scene.toml", "--set", "scene.environment=a.exr", "-o", "a.exr", "--resume"}},
      {"scene.toml", {"samples", "scene.toml", "-o", "scene.toml"}},
      {"z.exr", {"diff", "a.exr", "f.1.exr", "--mask", "z.exr", "--heatmap", "z.exr"}},
      {"card/frames/truth.exr",
       {"compare", "scene.toml", "--samples", "8", "--only", "dof", "--with",
        "card/frames/truth.exr", "--save-frames", "-o", "card"}}};
  for (const auto& clash : clashes) {
    CAPTURE(clash.second[0]);
    const std::string before = ReadFile(folder / clash.first);
    const Outcome outcome = run(clash.second);
    CHECK(outcome.status == 2);
    CHECK(outcome.err == Containing("would overwrite"));
    CHECK(ReadFile(folder / clash.first) == before);
  }
}

TEST_CASE("an error replaces the reports of an earlier run, and no other file") {
  const TempFolder folder;
  WriteSpot(folder / "a.exr");
  const auto diff = [&](const char* test, const char* junit) {
    return Lensref({"diff", "a.exr", test, "--junit", junit, "--report", "page"}, folder.path());
  };
  REQUIRE(diff("a.exr", "j.xml").status == 0);
  const std::string page = ReadFile(folder / "page/index.html");
  CHECK(diff("typo.exr", "j.xml").status == 2);
  CHECK(ReadFile(folder / "j.xml") == Containing("<error"));
  CHECK(ReadFile(folder / "page/index.html") != page);

  folder.Write("notes.txt", "mine");
  CHECK(diff("typo.exr", "notes.txt").status == 2);
  CHECK(ReadFile(folder / "notes.txt") == "mine");
}

}  // namespace
}  // namespace lensref::test
