#include "jobs/golden.h"

#include <algorithm>
#include <random>

#include "jobs/golden/subjects.h"

namespace lensref {
namespace {

namespace fs = std::filesystem;

// A hidden folder among the goldens, in which new ones wait until all have been made.
class Staging {
 public:
  explicit Staging(const Path& goldens)
      : path_(goldens / fmt::format(".update-{:08x}", std::random_device()())) {
    // An update that is killed leaves the folder behind.
    WriteFile(path_ / ".gitignore", "*\n");
  }
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;
  ~Staging() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  Path PathOf(const std::string& name) const { return path_ / "new" / name; }

  // A `from` that does not exist takes `to` away.
  void PlanMove(const Path& from, const Path& to) { planned_[to] = from; }

  // Makes every planned move, or none.
  void Commit() {
    try {
      for (const auto& [to, from] : planned_) {
        if (fs::is_directory(to)) FailAt({to.string()}, "a folder is in the way of this golden");
        if (fs::exists(to)) SetAside(to, fs::exists(from));
        if (fs::exists(from)) Move(from, to);
      }
    } catch (...) {
      std::error_code ignored;
      for (auto move = undo_.rbegin(); move != undo_.rend(); ++move)
        fs::rename(move->first, move->second, ignored);
      throw;
    }
  }

 private:
  // A file that is about to be replaced is copied, so that its name is never without one.
  void SetAside(const Path& file, bool replaced) {
    const Path spare = path_ / "old" / std::to_string(undo_.size());
    if (!replaced) return Move(file, spare);
    fs::create_directories(spare.parent_path());
    fs::copy_file(file, spare);
    undo_.emplace_back(spare, file);
  }

  void Move(const Path& from, const Path& to) {
    fs::create_directories(to.parent_path());
    fs::rename(from, to);
    undo_.emplace_back(to, from);
  }

  Path path_;
  std::map<Path, Path> planned_;  // By target.
  std::vector<std::pair<Path, Path>> undo_;
};

// Walks the subjects and the goldens together.
class Inspector {
 public:
  Inspector(const GoldenJob& job, std::string title)
      : job_(job),
        goldens_(job.folder / "golden"),
        subjects_(job.actual.empty() ? SceneSubjects(job) : FrameSubjects(job)),
        log_({.title = std::move(title),
              .facts = {job.folder.string()},
              .reference_label = "Golden",
              .test_label = "Now"},
             job.reports),
        stored_(PicturesBelow(goldens_)),
        names_(UnionOf(subjects_->names(), stored_)) {}

  std::vector<JudgedCase> Check() {
    if (subjects_->names().empty()) {
      log_.Add({job_.folder.string(), Failed("there is no " + subjects_->Origin()).verdict});
    }
    for (size_t i = job_.shard.index; i < names_.size(); i += job_.shard.count) {
      try {
        Inspect(i);
      } catch (const Error& error) {
        log_.Add({.name = subjects_->Title(names_[i]), .error = error});
      }
    }
    return log_.Finish();
  }

  GoldenUpdate Update() {
    if (subjects_->names().empty()) Fail("there is no {}", subjects_->Origin());
    GoldenUpdate update;
    Staging staging(goldens_);
    for (size_t i = 0; i < names_.size(); ++i) {
      const std::string& name = names_[i];
      const Inspection found = Inspect(i);
      if (found.passed) {
        update.unchanged.push_back(subjects_->Title(name));
      } else if (found.candidate) {
        Locate({(goldens_ / name).string()},
               [&] { Stage(name, *found.candidate, staging.PathOf(name)); });
        PlanMoves(staging.PathOf(name), goldens_ / name, staging);
        update.written.push_back(subjects_->Title(name));
      } else {
        PlanMoves(goldens_ / name, goldens_ / ".orphaned" / name, staging);
        update.orphaned.push_back(subjects_->Title(name));
      }
    }
    log_.Finish();
    staging.Commit();
    return update;
  }

 private:
  struct Inspection {
    bool passed = false;
    std::optional<GoldenCandidate> candidate;  // An orphan has none.
  };

  Inspection Inspect(size_t index) {
    const Stopwatch stopwatch;
    const std::string& name = names_[index];
    Inspection found;
    CasePictures pictures;
    if (std::ranges::binary_search(subjects_->names(), name)) {
      found.candidate = subjects_->Make(name);
      pictures.test = found.candidate->picture;
    }
    const Judgement judgement = JudgeAgainstGolden(name, found.candidate, pictures.reference);
    found.passed = judgement.verdict.Passed();
    log_.Add({subjects_->Title(name), judgement.verdict, {}, stopwatch.Seconds()}, pictures,
             judgement.heat);
    if (job_.progress)
      job_.progress(static_cast<double>(index + 1) / static_cast<double>(names_.size()));
    return found;
  }

  Judgement JudgeAgainstGolden(const std::string& name,
                               const std::optional<GoldenCandidate>& candidate,
                               std::optional<ImageFile>& golden) const {
    if (!std::ranges::binary_search(stored_, name)) {
      return Failed(fmt::format("the golden {} is missing; 'lensref golden update' writes it",
                                (goldens_ / name).string()));
    }
    GoldenPicture stored;
    try {
      stored = subjects_->Read(goldens_ / name);
    } catch (const Error& error) {
      return Failed(fmt::format("the golden cannot be read: {}", error.what()));
    }
    golden = stored.picture;
    if (!candidate) return Failed("the golden is an orphan: it has no " + subjects_->Origin());
    Judgement judgement = Locate({(goldens_ / name).string()}, [&] {
      return Judge(*golden, candidate->picture, candidate->tolerance,
                   {.heat = log_.shows_pictures()});
    });
    if (const std::string changes = subjects_->Changes(stored, *candidate); !changes.empty()) {
      std::vector<std::string>& failures = judgement.verdict.failures;
      failures.insert(failures.begin(),
                      fmt::format("the golden is stale: {} has changed", changes));
    }
    return judgement;
  }

  // Reads the new golden back, so that none is written that the next check would fail.
  void Stage(const std::string& name, const GoldenCandidate& candidate, const Path& path) const {
    CheckFitForGolden(candidate.picture);
    subjects_->Write(name, candidate, path);
    const Verdict verdict =
        Judge(subjects_->Read(path).picture, candidate.picture, candidate.tolerance).verdict;
    if (!verdict.Passed()) Fail("the new golden would fail at once: {}", verdict.failures[0]);
  }

  void PlanMoves(const Path& from, const Path& to, Staging& staging) const {
    const std::vector<Path> sources = subjects_->FilesOf(from), targets = subjects_->FilesOf(to);
    for (size_t i = 0; i < sources.size(); ++i) staging.PlanMove(sources[i], targets[i]);
  }

  const GoldenJob& job_;
  Path goldens_;
  std::unique_ptr<GoldenSubjects> subjects_;
  CaseLog log_;
  std::vector<std::string> stored_, names_;
};

void RequireFolder(const GoldenJob& job) {
  const Path& folder = job.actual.empty() ? job.folder : job.actual;
  if (!fs::is_directory(folder)) FailAt({folder.string()}, "there is no such folder");
}

}  // namespace

std::vector<JudgedCase> CheckGoldens(const GoldenJob& job) {
  RequireFolder(job);
  return Inspector(job, "lensref golden check").Check();
}

GoldenUpdate UpdateGoldens(const GoldenJob& job) {
  RequireFolder(job);
  return Inspector(job, "lensref golden update").Update();
}

}  // namespace lensref
