#include <csignal>
#include <filesystem>
#include <new>

#include "app/commands.hpp"
#include "app/console.hpp"
#include "datasets/input_error.hpp"

int main(int argc, char** argv) {
  using namespace braggbench;
  try {
    std::vector<std::string> words(argv + 1, argv + argc);
    if (std::filesystem::path(argv[0]).filename() == "nanoBragg")
      words.insert(words.begin(), "simulate");
    return app::dispatch(std::move(words));
  } catch (const InputError& error) {
    app::say(error.what());
    return app::kBadInput;
  } catch (const std::filesystem::filesystem_error& error) {
    app::say(error.what());
    return app::kBadInput;
  } catch (const std::bad_alloc&) {
    app::say("the problem does not fit into this machine's memory");
    return app::kBadInput;
  } catch (const PortError& error) {
    app::say(error.what());
    return is_failure(error.status) ? app::kDisagreement : app::kNothingChecked;
  } catch (const Interrupted& interruption) {
    std::raise(interruption.signal);
  } catch (const std::exception& error) {
    app::say(error.what());
  }
  return app::kDisagreement;
}
