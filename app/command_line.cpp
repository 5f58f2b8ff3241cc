// The only file that includes CLI11, which is slow to compile.
#include "app/command_line.h"

#include <CLI/CLI.hpp>

#include "base/parallel.h"
#include "base/text.h"

namespace lensref {
namespace {

class Cli11Options : public Options {
 public:
  explicit Cli11Options(CLI::App& app) : app_(app) {}

  void Add(const Option& option, std::function<void(const std::string&)> take) override {
    const auto take_all = [take = std::move(take)](const CLI::results_t& values) {
      for (const std::string& value : values) take(value);
      return true;
    };
    CLI::Option* const added =
        app_.add_option(option.names, CLI::callback_t(take_all), option.help);
    added->type_name(option.value)->required(option.required);
    if (!option.repeats) return;
    added->take_all();
    if (!option.names.starts_with('-')) added->expected(1, -1)->allow_extra_args();
  }

  void Flag(const std::string& names, bool& field, const std::string& help) override {
    app_.add_flag_callback(names, [&field] { field = true; }, help);
  }

 private:
  CLI::App& app_;
};

void DeclareCommon(CLI::App& app) {
  Cli11Options(app).Add({"--threads", "N", "Threads to use (default: all)"},
                        [](const std::string& text) {
                          int count = 1;
                          ParamTable table;
                          table.Integer("threads", count, {1, kMaxThreads}, "", "");
                          table.Apply({"threads", text, {"--threads"}});
                          SetThreadCount(count);
                        });
  app.set_version_flag("--version", "lensref " LENSREF_VERSION);
  app.add_flag("--json")->description("Print one JSON document");
}

std::vector<CLI::App*> Children(CLI::App& app) {
  return app.get_subcommands([](CLI::App*) { return true; });
}

CLI::App* AddSubcommand(CLI::App& app, const CommandType& type) {
  const std::vector<std::string> words = Split(type.name, ' ');
  if (words.size() == 1) return app.add_subcommand(type.name, type.summary);
  for (CLI::App* group : Children(app)) {
    if (group->get_name() != words[0]) continue;
    group->description(group->get_description() + "; " + words[1] + ": " + type.summary);
    return group->add_subcommand(words[1], type.summary);
  }
  return app.add_subcommand(words[0], words[1] + ": " + type.summary)
      ->add_subcommand(words[1], type.summary);
}

// Names the nearest known command or option, where CLI11 would only list what is left over.
void RefuseLeftovers(CLI::App& app) {
  const std::vector<CLI::App*> chosen = app.get_subcommands();
  const std::vector<std::string> left = app.remaining();
  std::vector<std::string> commands;
  for (const CLI::App* child : Children(app)) commands.push_back(child->get_name());
  if (!left.empty() && left[0].starts_with('-')) {
    std::vector<std::string> options;
    for (const CLI::Option* option : app.get_options()) {
      if (option->nonpositional()) options.push_back(option->get_name());
    }
    Fail("{}", UnknownName("option", left[0], options));
  }
  if (!left.empty() && commands.empty()) Fail("unexpected argument '{}'", left[0]);
  if (!left.empty()) Fail("{}", UnknownName("command", left[0], commands));
  if (!chosen.empty()) return RefuseLeftovers(*chosen[0]);
  if (!commands.empty()) Fail("choose a command: {}; --help says more", Join(commands, ", "));
}

}  // namespace

Command* ParseCommandLine(int argc, char** argv, std::vector<CommandType>& commands) {
  CLI::App app("The reference renderer for camera effects.", "lensref");
  app.allow_extras()->require_subcommand(0, 1);
  app.get_formatter()->column_width(32);
  DeclareCommon(app);

  std::vector<CLI::App*> parsers;
  for (CommandType& type : commands) {
    CLI::App& parser = *parsers.emplace_back(AddSubcommand(app, type));
    Cli11Options options(parser);
    type.command->Declare(options);
    DeclareCommon(parser);
    parser.footer("Examples:\n  lensref " + Join(type.examples, "\n  lensref "));
  }
  app.footer(
      "`lensref COMMAND --help` shows a command's options and examples.\n"
      "Exit status: 0 done or equal, 1 a comparison failed, 2 anything else.");

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help) {
    app.exit(help);
    return nullptr;
  } catch (const CLI::ParseError& error) {
    RefuseLeftovers(app);
    Fail("{}", error.what());
  }
  RefuseLeftovers(app);
  const auto chosen =
      std::ranges::find_if(parsers, [](CLI::App* parser) { return parser->parsed(); });
  return commands[chosen - parsers.begin()].command.get();
}

}  // namespace lensref
