#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace ombre {

/// What the runtime throws. Its text says what is wrong and what to do.
class Error : public std::runtime_error {
 public:
  enum class Kind : uint8_t {
    Usage,        // A wrong name, type, size or file.
    Compilation,  // The shader has an error.
    Unsupported,  // There is no device, or it lacks a feature, or a limit of its own is passed.
    OutOfMemory,
    LoopsCutShort,  // The driver ended a loop early, so what the submission wrote is wrong.
    KernelFailed,   // The kernel found that its results are wrong, as when a loop outruns its tape.
    DeviceLost,     // Open the device again, and make its objects again.
    Driver,         // Any other failure of Vulkan.
  };

  Error(Kind kind, const std::string& what) : std::runtime_error(what), kind_(kind) {}
  Kind kind() const { return kind_; }

 private:
  Kind kind_;
};

}  // namespace ombre
