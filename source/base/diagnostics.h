#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "base/source.h"

namespace ombre {

struct Note {
  SourceLoc loc;
  std::string text;
};

/// An error or a warning. Its text says what is wrong and what to do.
struct Message {
  SourceLoc loc;
  std::string text;
  std::string warning;  // The name that warning flags use. Empty for an error.
  std::vector<Note> notes;

  Message& note(SourceLoc at, std::string what) {
    notes.push_back({at, std::move(what)});
    return *this;
  }
};

/// Collects the messages of one compilation.
class Diagnostics {
 public:
  Message& error(SourceLoc loc, std::string text) { return add({loc, std::move(text)}); }
  Message& warning(SourceLoc loc, std::string name, std::string text) {
    return add({loc, std::move(text), std::move(name)});
  }
  Message& add(Message message) {
    errors_ += message.warning.empty() ? 1 : 0;
    return messages_.emplace_back(std::move(message));
  }
  /// Throws Refusal if there have been as many errors as anyone would read.
  void stopIfFull(SourceLoc loc) const;
  size_t errorCount() const { return errors_; }
  const std::vector<Message>& messages() const { return messages_; }

 private:
  std::vector<Message> messages_;
  size_t errors_ = 0;
};

/// Thrown for an error in the user's source after which a phase cannot go on. The driver reports it.
struct Refusal : std::runtime_error {
  explicit Refusal(Message what) : std::runtime_error(what.text), message(std::move(what)) {}
  Refusal(SourceLoc loc, std::string text) : Refusal(Message{loc, std::move(text)}) {}
  Message message;
};

/// Thrown for a fault of the compiler's own, with the place in the user's source that led to it.
struct InternalError : std::logic_error {
  explicit InternalError(const std::string& text, SourceLoc at = {}) : std::logic_error(text), loc(at) {}
  SourceLoc loc;
};

/// Runs `work`. What that throws without a place of its own is put at `place()`.
auto placingFaults(const auto& place, const auto& work) {
  try {
    return work();
  } catch (Refusal& refusal) {
    if (!refusal.message.loc) refusal.message.loc = place();
    throw;
  } catch (InternalError& error) {
    if (!error.loc) error.loc = place();
    throw;
  } catch (const std::logic_error& error) {
    throw InternalError(error.what(), place());
  }
}

}  // namespace ombre
