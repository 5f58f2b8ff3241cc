#include "tests/cli/run_cli.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "base/error.h"

namespace lensref::test {

nlohmann::json Outcome::Json() const {
  INFO(err);
  REQUIRE(nlohmann::json::accept(out));
  return nlohmann::json::parse(out);
}

Outcome RunProgram(const std::vector<std::string>& command, const Path& folder,
                   const std::vector<std::string>& environment) {
  std::vector<std::string> words = {"env", "-C", folder.string()};
  words.insert(words.end(), environment.begin(), environment.end());
  words.insert(words.end(), command.begin(), command.end());
  std::vector<char*> argv;
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);

  const TempFolder streams;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, (streams / "out").c_str(),
                                   O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, (streams / "err").c_str(),
                                   O_WRONLY | O_CREAT, 0600);
  pid_t child = 0;
  const int failure = posix_spawnp(&child, "env", &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) Fail("could not start {}", command.front());
  int status = 0;
  if (waitpid(child, &status, 0) != child) Fail("lost track of {}", command.front());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
          ReadFile(streams / "out"), ReadFile(streams / "err")};
}

Outcome Lensref(std::vector<std::string> arguments, const Path& folder,
                const std::vector<std::string>& environment) {
  arguments.insert(arguments.begin(), BinaryPath("lensref").string());
  return RunProgram(arguments, folder, environment);
}

}  // namespace lensref::test
