#pragma once

#include <vector>

#include "app/command.h"

namespace lensref {

// Fills in the options of the command that the arguments name, and returns it. Returns null after
// printing help or the version.
Command* ParseCommandLine(int argc, char** argv, std::vector<CommandType>& commands);

}  // namespace lensref
