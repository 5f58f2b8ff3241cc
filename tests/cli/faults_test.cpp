// A file is written whole or not at all, and what cannot fit is refused.
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "image/image_file.h"
#include "tests/cli/run_cli.h"
#include "tests/support/images.h"

namespace lensref {
namespace {

namespace fs = std::filesystem;
using test::Containing;

// An input that takes a while to compress, and an old output in a folder of its own.
struct Job {
  Job() {
    WriteImageFile(ImageFileOf(Share(test::Noise({1024, 1024, 4}))), folder / "in.exr", {"none"});
    folder.Write("out/a.exr", "old");
  }

  // `script` runs lensref as "$@".
  test::Outcome Under(const std::string& script, const std::vector<std::string>& arguments) const {
    std::vector<std::string> words = {"bash", "-c", script, "bash",
                                      test::BinaryPath("lensref").string()};
    words.insert(words.end(), arguments.begin(), arguments.end());
    return test::RunProgram(words, folder.path());
  }

  // Sends the signal while a temporary file exists, which is checked with the process frozen.
  // Returns the signal that ended it.
  int StopWhileWriting(int signal) const {
    const std::string program = test::BinaryPath("lensref").string();
    const std::string in = (folder / "in.exr").string(), out = (folder / "out/a.exr").string();
    int status = 0;
    for (int attempt = 0; attempt < 20 && status == 0; ++attempt) {
      folder.Write("out/a.exr", "old");
      const pid_t job = fork();
      REQUIRE(job >= 0);
      if (job == 0) {
        std::signal(SIGINT, SIG_DFL);  // A test that runs in the background ignores it.
        execl(program.c_str(), "lensref", "apply", in.c_str(), "-o", out.c_str(), "--compression",
              "piz", nullptr);
        _exit(127);
      }
      for (bool sent = false;; usleep(1000)) {
        if (!sent) kill(job, SIGSTOP);
        REQUIRE(waitpid(job, &status, WUNTRACED) == job);
        if (!WIFSTOPPED(status)) break;
        sent = FilesLeft() > 1 && kill(job, signal) == 0;
        kill(job, SIGCONT);
      }
    }
    return WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  }

  ptrdiff_t FilesLeft() const { return std::distance(fs::directory_iterator(folder / "out"), {}); }
  bool OldIsKept() const { return ReadFile(folder / "out/a.exr") == "old"; }

  test::TempFolder folder;
};

TEST_CASE_FIXTURE(Job, "a stopped write leaves the old file, and only kill -9 leaves a temporary") {
  for (const int signal : {SIGINT, SIGTERM, SIGKILL}) {
    CHECK(StopWhileWriting(signal) == signal);
    CHECK(OldIsKept());
    CHECK(FilesLeft() == (signal == SIGKILL ? 2 : 1));
  }
}

TEST_CASE_FIXTURE(Job, "a disk that fills leaves the old file and nothing else") {
  const std::string small_disk = R"(ulimit -f 100; exec "$@")";
  for (const std::string compression : {"none", "zip", "piz"}) {
    const test::Outcome outcome =
        Under(small_disk, {"apply", "in.exr", "-o", "out/a.exr", "--compression", compression});
    CHECK(outcome.status == 2);
    CHECK(outcome.err == Containing("a.exr: cannot write"));
  }
  for (const std::string name : {"a.png", "a.jpg", "a.tif", "a.hdr", "a.tga", "a.bmp"}) {
    const test::Outcome outcome = Under(small_disk, {"apply", "in.exr", "-o", "out/" + name});
    CHECK_MESSAGE(outcome.status == 2, name, ": ", outcome.err);
  }
  CHECK(OldIsKept());
  CHECK(FilesLeft() == 1);
}

TEST_CASE_FIXTURE(Job, "a folder that cannot be written is refused") {
  // Root writes anywhere, unless it gives up that right.
  const std::string run =
      geteuid() == 0 ? R"(exec setpriv --bounding-set=-dac_override "$@")" : R"(exec "$@")";
  fs::permissions(folder / "out", fs::perms::owner_read | fs::perms::owner_exec);
  const test::Outcome outcome = Under(run, {"apply", "in.exr", "-o", "out/a.exr"});
  fs::permissions(folder / "out", fs::perms::owner_all);
  CHECK(outcome.status == 2);
  CHECK(outcome.err == Containing("Permission denied"));
  CHECK(OldIsKept());
  CHECK(Under(run, {"apply", "in.exr", "-o", "in.exr/a.exr"}).err == Containing("is not a folder"));
}

TEST_CASE("a job that needs more memory than there is, is refused") {
  const test::TempFolder folder;
  const test::Outcome outcome =
      test::Lensref({"render", test::SourcePath("scenes/cut.toml").string(), "-o", "a.exr", "--set",
                     "image.width=16384,image.height=16384,image.layers=8"},
                    folder.path(), {"LENSREF_MEMORY_GB=64"});
  CHECK(outcome.status == 2);
  CHECK(outcome.err == Containing("GB of memory"));
}

}  // namespace
}  // namespace lensref
