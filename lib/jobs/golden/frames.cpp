#include "jobs/golden/subjects.h"
#include "jobs/manifest.h"

namespace lensref {
namespace {

namespace fs = std::filesystem;

// A golden is a copy of the engine's own file, so that nothing of it is lost.
class Frames : public GoldenSubjects {
 public:
  explicit Frames(const GoldenJob& job) : job_(job), names_(PicturesBelow(job.actual)) {
    const Path goldens = job.folder / "golden";
    const Path inside =
        fs::weakly_canonical(goldens).lexically_relative(fs::weakly_canonical(job.actual));
    if (!inside.empty() && *inside.begin() != "..") {
      FailAt({job.actual.string()}, "the frames' folder must not hold the goldens");
    }
    const Path manifest = job.manifest.empty() ? job.folder / "manifest.toml" : job.manifest;
    if (!job.manifest.empty() || fs::exists(manifest)) {
      manifest_ = Manifest(manifest, UnionOf(names_, PicturesBelow(goldens)));
    }
    for (Setting setting : job.settings) {
      constexpr std::string_view kTable = "golden.";
      if (!setting.key.starts_with(kTable))
        FailAt(setting.where, "with --actual only golden.* can be set");
      setting.key.erase(0, kTable.size());
      TableOf(tolerance_).Apply(setting);
    }
  }

  const std::vector<std::string>& names() const override { return names_; }
  std::string Origin() const override { return "frame in " + job_.actual.string(); }
  std::string Title(const std::string& name) const override { return name; }

  GoldenCandidate Make(const std::string& name) override {
    const StoredGolden frame = Read(job_.actual / name);
    return {frame.picture, manifest_.ToleranceOf(name, tolerance_), frame.inputs.value_or("")};
  }

  StoredGolden Read(const Path& golden) const override { return {ReadImageFile(golden)}; }

  void Write(const std::string& name, const GoldenCandidate& /*candidate*/,
             const Path& golden) const override {
    const std::vector<Path> from = FilesOf(job_.actual / name), to = FilesOf(golden);
    for (size_t i = 0; i < from.size(); ++i) {
      if (fs::exists(from[i])) WriteFile(to[i], ReadFile(from[i]));
    }
  }

 private:
  const GoldenJob& job_;
  std::vector<std::string> names_;
  Manifest manifest_;
  Tolerance tolerance_;
};

}  // namespace

std::unique_ptr<GoldenSubjects> FrameSubjects(const GoldenJob& job) {
  return std::make_unique<Frames>(job);
}

}  // namespace lensref
