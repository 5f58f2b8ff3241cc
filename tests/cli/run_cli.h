#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "tests/support/check.h"
#include "tests/support/paths.h"

namespace lensref::test {

struct Outcome {
  int status = -1;  // 128 + the signal, if one ended it.
  std::string out;
  std::string err;

  nlohmann::json Json() const;
};

// Runs a program, found on PATH, in `folder`, with no shell. `environment` holds "NAME=value".
Outcome RunProgram(const std::vector<std::string>& command, const Path& folder = ".",
                   const std::vector<std::string>& environment = {});

// Runs the lensref that was built with the tests.
Outcome Lensref(std::vector<std::string> arguments, const Path& folder = ".",
                const std::vector<std::string>& environment = {});

}  // namespace lensref::test
