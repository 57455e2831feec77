// Every arithmetic operation on every scalar type, run on the device and held against the IR's own evaluator.

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <cmath>
#include <limits>

#include "back/spirv/emit.h"
#include "driver/validate.h"
#include "ir/scalar.h"
#include "ir/text.h"
#include "support/device.h"

namespace ombre::spirv {
namespace {

using ir::Op;
using ir::Scalar;
using ir::TypeId;

struct Operation {
  Op op;
  TypeId result;
};

using Pairs = std::vector<std::array<Scalar, 2>>;

std::string nameOf(TypeId type) { return ir::print(ir::Module(), type); }
std::string bitsName(TypeId type) { return fmt::format("u{}", ir::bitWidth(type)); }

/// Each thread takes one pair of operands, and gives the bits of every operation's result.
std::string kernelText(TypeId type, const std::vector<Operation>& operations) {
  std::string text = fmt::format(R"(global parameter @data: structured_buffer<u64, rw>
fn @main() {{
  %buffer: structured_buffer<u64, rw> = load @data
  %all: &storage [u64; 0] = contents %buffer
  %thread: u32 = dispatch_thread_id 0u
  %base: u32 = mul %thread, {}u
)",
                                 operations.size() + 2);
  for (size_t i = 0; i < operations.size() + 2; ++i) {
    text += fmt::format("%i{0}: u32 = add %base, {0}u\n%at{0}: &storage u64 = access %all, %i{0}\n", i);
    if (i < 2) {
      text += fmt::format("%w{0}: u64 = load %at{0}\n%n{0}: {1} = convert %w{0}\n%x{0}: {2} = bitcast %n{0}\n", i,
                          bitsName(type), nameOf(type));
      continue;
    }
    const auto [op, result] = operations[i - 2];
    text +=
        fmt::format("%x{}: {} = {} %x0{}\n", i, nameOf(result), info(op).text, info(op).operands == 2 ? ", %x1" : "");
    text += result == ir::kBool ? fmt::format("%n{0}: u32 = convert %x{0}\n", i)
                                : fmt::format("%n{0}: {1} = bitcast %x{0}\n", i, bitsName(result));
    text += fmt::format("%w{0}: u64 = convert %n{0}\nstore %at{0}, %w{0}\n", i);
  }
  return text + "}\nentry @main 1 1 1\n";
}

std::vector<uint64_t> run(const std::string& text, const std::vector<uint64_t>& data, size_t threads) {
  const ir::Module module = ir::parse(text);
  Diagnostics diagnostics;
  Output output = emit(module, {&module.functions[0].body, 1}, {}, {}, diagnostics);
  driver::validate(output.words, {});
  const Kernel kernel(test::device(), {std::move(output.words), std::move(output.reflection)});
  const Buffer buffer(test::device(), data);
  Batch(test::device()).dispatch(Arguments(kernel).set("data", buffer), {static_cast<uint32_t>(threads)}).submit();
  return buffer.read<uint64_t>();
}

bool isClose(Scalar got, Scalar wanted, double tolerance) {
  if (!ir::isFloat(got.type)) return got.bits == wanted.bits;
  const double x = got.asFloat();
  const double y = wanted.asFloat();
  return x == y || (std::isnan(x) && std::isnan(y)) || (std::isfinite(y) && std::abs(x - y) <= tolerance * std::abs(y));
}

void checkAll(const std::vector<Operation>& operations, const Pairs& pairs, double tolerance = 0) {
  const size_t stride = operations.size() + 2;
  std::vector<uint64_t> data(pairs.size() * stride);
  for (size_t i = 0; i < 2 * pairs.size(); ++i) data[i / 2 * stride + i % 2] = pairs[i / 2][i % 2].encode();
  data = run(kernelText(pairs[0][0].type, operations), data, pairs.size());
  const auto shown = [](Scalar it) {
    return ir::isFloat(it.type) ? fmt::to_string(it.asFloat()) : fmt::to_string(it.asSigned());
  };
  for (size_t i = 0; i < pairs.size(); ++i) {
    for (size_t k = 0; k < operations.size(); ++k) {
      const auto [op, result] = operations[k];
      const std::optional<Scalar> wanted = ir::evaluate(op, result, std::span(pairs[i]).first(info(op).operands));
      const Scalar got = Scalar::decode(result, data[i * stride + 2 + k]);
      if (!wanted) continue;
      const std::string story =
          fmt::format("{} of the {}s {} and {} gave the {} {}, not {}", info(op).text, nameOf(pairs[i][0].type),
                      shown(pairs[i][0]), shown(pairs[i][1]), nameOf(result), shown(got), shown(*wanted));
      CHECK_MESSAGE(isClose(got, *wanted, tolerance), story);
    }
  }
}

/// The operations that have any of these traits.
void add(std::vector<Operation>& to, uint16_t traits, TypeId result) {
  for (const ir::OpInfo& each : ir::kOps)
    if ((each.traits & traits) != 0) to.push_back({*ir::opNamed(each.text), result});
}

void add(std::vector<Operation>& to, std::initializer_list<Op> ops, TypeId result) {
  for (const Op op : ops) to.push_back({op, result});
}

std::vector<Operation> operationsOfEveryNumber(TypeId type) {
  std::vector<Operation> all;
  add(all, {Op::Neg, Op::Add, Op::Sub, Op::Mul, Op::Div, Op::Rem, Op::Abs}, type);
  add(all, ir::kCompares, ir::kBool);
  add(all, ir::kExtreme, type);
  for (uint32_t to = ir::kBool.index; to <= ir::kF64.index; ++to) all.push_back({Op::Convert, TypeId(to)});
  return all;
}

Pairs floats(TypeId type, std::initializer_list<std::array<double, 2>> numbers) {
  Pairs pairs;
  for (const auto& [x, y] : numbers) pairs.push_back({Scalar::ofFloat(type, x), Scalar::ofFloat(type, y)});
  return pairs;
}

}  // namespace

TEST_CASE("integers of every width and sign") {
  for (TypeId type = ir::scalarType(ir::Kind::I8); type <= ir::kU64; ++type.index) {
    std::vector<Operation> operations = operationsOfEveryNumber(type);
    add(operations, ir::kBitwise, type);
    if (ir::bitWidth(type) == 32) add(operations, ir::kOfWords, type);
    Pairs pairs;
    for (const int64_t x : {0, 7, 100, -100, -1})
      for (const int64_t y : {3, 7, -9}) pairs.push_back({Scalar::ofInteger(type, x), Scalar::ofInteger(type, y)});
    checkAll(operations, pairs, 1e-3);
  }
}

TEST_CASE("floats of every width") {
  for (const TypeId type : {ir::kF16, ir::kF32, ir::kF64}) {
    std::vector<Operation> operations = operationsOfEveryNumber(type);
    add(operations, ir::kRounds, type);
    add(operations, {Op::IsNan, Op::IsInf}, ir::kBool);
    checkAll(operations, floats(type, {{2.5, 2}, {3.5, -2}, {-7.25, 3}, {0, 1}, {100, 100}}), 2e-3);
  }
}

TEST_CASE("the elementary functions of floats") {
  std::vector<Operation> operations;
  add(operations, ir::kTranscendental, ir::kF32);
  add(operations, {Op::Sqrt, Op::Rsqrt}, ir::kF32);
  // No number is in the domains of both acosh and atanh.
  std::erase_if(operations, [](const Operation& each) { return each.op == Op::Acosh; });
  checkAll({{Op::Acosh, ir::kF32}}, floats(ir::kF32, {{1.5, 0}, {40, 0}}), 2e-3);
  checkAll(operations, floats(ir::kF32, {{0.25, 2}, {0.75, -1.5}}), 2e-3);
}

TEST_CASE("the elementary functions of doubles are right to the last few bits") {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  std::vector<Operation> operations;
  add(operations, ir::kTranscendental, ir::kF64);
  Pairs pairs = floats(ir::kF64, {{0, 0},
                                  {0, 2},
                                  {0, -1},
                                  {1, 7},
                                  {-1, 3},
                                  {-2, 4},
                                  {-2, 0.5},
                                  {8, 1},
                                  {1e-300, 0.01},
                                  {1e-9, 1},
                                  {700, -1},
                                  {-700, 1},
                                  {1e5, 2},
                                  {kInfinity, 1},
                                  {-kInfinity, -1},
                                  {NAN, 1}});
  for (int i = -40; i <= 40; ++i) pairs.push_back(floats(ir::kF64, {{i * std::abs(i) * 0.0071, 1.3 - i * 0.11}})[0]);
  checkAll(operations, pairs, 4e-15);
}

}  // namespace ombre::spirv
