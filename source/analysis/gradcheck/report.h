#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

namespace ombre::gradcheck {

/// Where a figure came from.
enum class Method : uint8_t { Differences, Forward, Backward, Reference };

struct Figure {
  Method method = Method::Differences;
  double value = 0;
};

struct NamedValue {
  std::string name;
  std::string value;
};

/// One derivative, or one value, on which two methods disagree.
struct Mismatch {
  std::string output;
  std::string input;  // Empty if the output's own value is wrong.
  Figure found;
  Figure expected;
  std::vector<NamedValue> arguments;
  uint64_t seed = 0;
};

/// A function whose derivative is off.
struct Culprit {
  std::string function;
  std::string calledAt;  // As `file:line`. Empty for the function that was checked.
  std::string rule;      // The custom rule that the failing mode uses, if any,
  std::string ruleAt;    // and where that is.
  Mismatch mismatch;
  bool lacksForwardRule = false;  // Forward mode failed, and it has a backward rule alone.
};

enum class Verdict : uint8_t {
  Right,
  Wrong,
  Unchecked,
  Skipped,  // It has no gradient that could be wrong.
};

struct Report {
  std::string function;
  Verdict verdict = Verdict::Unchecked;
  uint32_t samples = 0;                     // That were compared and agreed.
  uint32_t flatSamples = 0;                 // Those of them at which every derivative is zero.
  std::map<std::string, uint32_t> leftOut;  // By the reason.
  std::string reason;                       // Why it is unchecked or skipped.
  /// If it is wrong: the function itself, and then each call down to the innermost that is off.
  std::vector<Culprit> trail;
  std::set<std::string> namesUsed;  // Those of the options' inputs and pairs that it has.
  std::string lostDerivatives;      // The compiler's warnings about those.
  std::string command;              // That repeats the failure.
};

/// A line, and for a wrong gradient a few more. The name is padded to `width`.
std::string toText(const Report& report, size_t width = 0);
std::string toJson(std::span<const Report> reports);
/// 1 if any is wrong; else 2 if any is unchecked or none is right; else 0.
int exitStatus(std::span<const Report> reports);

}  // namespace ombre::gradcheck
