#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <unordered_map>

#include "base/diagnostics.h"
#include "ir/builder.h"
#include "ir/spelling.h"
#include "ir/text.h"

namespace ombre::ir {
namespace {

using spelling::isWordCharacter;

/// A name as it is written, which tells it from every other, and as the IR holds it.
struct Name {
  std::string written;
  std::string plain;

  /// The printer numbers the values that have no name.
  bool isNumber() const { return plain.find_first_not_of("0123456789") == std::string::npos; }
};

/// Reads words and marks from text in which line breaks matter and `//` starts a comment.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : text_(text) {}

  [[noreturn]] void fail(std::string_view what) const {
    throw InternalError(
        fmt::format("line {} of the IR: {}", 1 + std::count(text_.begin(), text_.begin() + at_, '\n'), what));
  }

  char peek() {
    while (next() == ' ') ++at_;
    if (text_.substr(at_).starts_with("//")) skipLine();
    return next();
  }
  void skipLine() { at_ = std::min(text_.find('\n', at_), text_.size()); }
  /// Moves to the next line that is not blank, if there is one.
  bool nextLine() {
    while (peek() == '\n') ++at_;
    return at_ < text_.size();
  }

  bool accept(std::string_view token) {
    peek();
    const std::string_view rest = text_.substr(at_);
    if (!rest.starts_with(token)) return false;
    if (isWordCharacter(token.back()) && rest.size() > token.size() && isWordCharacter(rest[token.size()]))
      return false;
    at_ += token.size();
    return true;
  }
  void expect(std::string_view token) {
    if (!accept(token)) fail(fmt::format("expected `{}`", token));
  }
  /// Sets `to` if one of the words that spell its enumerators comes next.
  template <class Enum>
  bool accept(const auto& words, Enum& to) {
    const auto found = std::ranges::find_if(words, [&](std::string_view each) { return accept(each); });
    if (found != words.end()) to = static_cast<Enum>(found - words.begin());
    return found != words.end();
  }

  std::string_view word() {
    peek();
    const size_t start = at_;
    while (isWordCharacter(next()) || next() == '-' || next() == '+') ++at_;
    if (at_ == start) fail("expected a word or a number");
    return text_.substr(start, at_ - start);
  }
  template <class Number>
  Number toNumber(std::string_view text) const {
    Number number{};
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    if (error != std::errc() || end != text.end()) fail(fmt::format("`{}` is not a number", text));
    return number;
  }
  uint32_t count() { return toNumber<uint32_t>(word()); }

  std::string string() {
    expect("\"");
    std::string text;
    for (; next() != '"'; ++at_) {
      const bool escaped = next() == '\\';
      if (escaped) ++at_;
      if (at_ >= text_.size()) fail("a string does not end");
      text += escaped && next() == 'n' ? '\n' : next();
    }
    ++at_;
    return text;
  }
  Name name() {
    const bool isQuoted = peek() == '"';
    const size_t start = at_;
    std::string plain = isQuoted ? string() : std::string(word());
    if (accept("'")) count();
    const std::string_view written = text_.substr(start, at_ - start);
    return {std::string(written.substr(0, written.find_last_not_of(' ') + 1)), std::move(plain)};
  }
  Name name(std::string_view sigil) {
    expect(sigil);
    return name();
  }

 private:
  char next() const { return at_ < text_.size() ? text_[at_] : '\0'; }

  std::string_view text_;
  size_t at_ = 0;
};

class Parser {
 public:
  explicit Parser(std::string_view text) : in_(text) { declareAll(Scanner(text)); }

  Module run() {
    while (in_.nextLine()) {
      if (in_.accept("struct")) {
        structure();
      } else if (in_.accept("global")) {
        global();
      } else if (in_.accept("fn")) {
        function();
      } else {
        in_.expect("entry");
        const FunctionId id = find(functions_, "@");
        module_.entryPoints.push_back({module_[id].name, id, {in_.count(), in_.count(), in_.count()}});
      }
      if (in_.peek() != '\0') in_.expect("\n");
    }
    return std::move(module_);
  }

 private:
  template <class T>
  using Named = std::unordered_map<std::string, T>;

  struct Definition {
    Name name;
    TypeId type;
  };

  /// Structs and functions may be named before they are defined.
  void declareAll(Scanner scanner) {
    constexpr std::string_view kTwice = "this name is defined twice";
    for (; scanner.nextLine(); scanner.skipLine()) {
      if (scanner.accept("struct")) {
        const Name name = scanner.name("$");
        if (!structs_.emplace(name.written, module_.types.addStruct({name.plain})).second) scanner.fail(kTwice);
      } else if (scanner.accept("fn")) {
        const Name name = scanner.name("@");
        if (!functions_.emplace(name.written, module_.add({name.plain})).second) scanner.fail(kTwice);
      }
    }
  }

  template <class T>
  T find(const Named<T>& table, std::string_view sigil) {
    const Name name = in_.name(sigil);
    const auto found = table.find(name.written);
    if (found == table.end()) in_.fail(fmt::format("`{}{}` is not defined", sigil, name.written));
    return found->second;
  }

  /// Calls `item` for each of a list, with commas between, that `end` closes.
  void listUntil(std::string_view end, const auto& item) {
    for (bool first = true; !in_.accept(end); first = false) {
      if (!first) in_.expect(",");
      item();
    }
  }

  TypeId type() {
    Types& types = module_.types;
    if (in_.peek() == '$') return find(structs_, "$");
    if (in_.accept("&")) {
      Space space{};
      if (!in_.accept(spelling::kSpaces, space)) in_.fail("expected an address space");
      Packing packing = Packing::Default;
      in_.accept(spelling::kPackings, packing);
      return types.ref(space, type(), packing);
    }
    if (in_.accept("[")) {
      const TypeId element = type();
      in_.expect(";");
      const uint32_t count = in_.count();
      in_.expect("]");
      return types.array(element, count);
    }
    Resource how;
    return in_.accept(spelling::kResources, how.kind) ? resource(how) : numericType(in_.word());
  }

  TypeId numericType(std::string_view text) {
    const size_t cross = text.rfind('x');
    if (cross == std::string_view::npos) {
      const auto* found = std::ranges::find(spelling::kScalars, text);
      if (found == spelling::kScalars.end()) in_.fail(fmt::format("`{}` is not a type", text));
      return TypeId(found - spelling::kScalars.begin());
    }
    const TypeId rows = numericType(text.substr(0, cross));
    const auto count = in_.toNumber<uint32_t>(text.substr(cross + 1));
    Types& types = module_.types;
    if (isScalar(rows)) return types.vector(rows, count);
    if (types[rows].kind != Kind::Vector) in_.fail(fmt::format("`{}` is not a type", text));
    return types.matrix(types[rows].element, types[rows].count, count);
  }

  TypeId resource(Resource how) {
    in_.expect("<");
    const TypeId element = type();
    while (in_.accept(",")) {
      how.writable |= in_.accept("rw");
      how.arrayed |= in_.accept("arrayed");
      how.multisampled |= in_.accept("multisampled");
      how.combined |= in_.accept("combined");
      if (in_.accept("format")) how.format = in_.toNumber<uint8_t>(in_.word());
      in_.accept(spelling::kPackings, how.packing);
      in_.accept(spelling::kShapes, how.shape);
    }
    in_.expect(">");
    return module_.types.resource(how, element);
  }

  Scalar constant() {
    std::string_view text = in_.word();
    if (text == "true" || text == "false") return {kBool, text == "true" ? 1U : 0U};
    TypeId its = text.find_first_of(".en") == std::string_view::npos ? kI32 : kF32;
    if (text.ends_with('u')) {
      text.remove_suffix(1);
      its = kU32;
    }
    if (in_.accept(":")) its = type();
    if (text == "zero") return {its, 0};
    if (!isScalar(its)) in_.fail("the only constant of this type is `zero`");
    if (isFloat(its)) return Scalar::ofFloat(its, in_.toNumber<double>(text));
    return Scalar::ofInteger(its, isSigned(its) ? in_.toNumber<int64_t>(text) : in_.toNumber<uint64_t>(text));
  }

  Definition typed(Name name) {
    in_.expect(":");
    return {std::move(name), type()};
  }

  void structure() {
    Struct& it = module_.types.structOf(find(structs_, "$"));
    it.pointerLike = in_.accept("pointer_like");
    if (in_.accept("differential")) it.differential = type();
    in_.expect("{");
    listUntil("}", [&] {
      const Definition field = typed(in_.name());
      it.fields.push_back({field.name.plain, field.type});
      if (in_.accept("->")) it.fields.back().derivative = in_.count();
    });
  }

  void global() {
    GlobalKind kind{};
    in_.accept(spelling::kGlobals, kind);
    const Definition it = typed(in_.name("@"));
    const Scalar initial = in_.accept("=") ? constant() : Scalar{it.type, 0};
    if (initial.type != it.type) in_.fail("the value is of another type");
    globals_[it.name.written] = module_.globals.add({it.name.plain, it.type, kind, {}, initial.bits});
  }

  void function() {
    Function& it = module_[find(functions_, "@")];
    build_.emplace(module_, it.body);
    values_.clear();
    scopes_.clear();
    in_.expect("(");
    listUntil(")", [&] { it.parameters.push_back(parameter()); });
    if (in_.accept("->")) {
      it.differentiableResult = in_.accept("diff");
      it.result = type();
    }
    if (in_.accept("differentiable")) it.differentiability = Differentiability::Body;
    if (in_.accept("inlined")) it.differentiability = Differentiability::Inlined;
    if (in_.accept("constant")) it.differentiability = Differentiability::Constant;
    if (in_.accept("forward")) it.forwardRule = find(functions_, "@");
    if (in_.accept("backward")) it.backwardRule = find(functions_, "@");
    if (in_.accept("substitute")) it.primalSubstitute = find(functions_, "@");
    if (in_.peek() == '{') {
      statements();
    } else {
      it.body = {};
    }
  }

  Parameter parameter() {
    Passing passing = Passing::In;
    in_.accept(spelling::kPassings, passing);
    const bool differentiable = in_.accept("diff");
    const auto [name, its] = typed(in_.name("%"));
    values_[name.written] = build_->addParam(passing == Passing::In ? its : module_.types.ref(Space::Local, its));
    return {name.isNumber() ? "" : name.plain, its, passing, differentiable};
  }

  Value value() {
    if (in_.peek() == '%') return find(values_, "%");
    return in_.peek() == '@' ? build_->global(find(globals_, "@")) : build_->constant(constant());
  }

  std::vector<Value> values() {
    std::vector<Value> all;
    if (std::string_view("\n{(}").find(in_.peek()) != std::string_view::npos) return all;
    do all.push_back(value());
    while (in_.accept(","));
    return all;
  }

  /// Fills the open block, and closes it.
  BlockId statements() {
    in_.expect("{");
    std::vector<Value> yields;
    while (in_.nextLine() && in_.peek() != '}') {
      if (in_.accept("yield")) {
        yields = values();
      } else {
        instruction();
      }
    }
    in_.expect("}");
    return build_->close(yields);
  }

  BlockId block(std::optional<uint64_t> label = {}) {
    const BlockId id = build_->open();
    if (label) scopes_[std::to_string(*label)] = id;
    if (in_.accept("(")) {
      listUntil(")", [&] {
        const Definition param = typed(in_.name("%"));
        values_[param.name.written] = build_->addParam(param.type);
      });
    }
    return statements();
  }

  void instruction() {
    std::vector<Definition> results;
    if (in_.peek() == '%') listUntil("=", [&] { results.push_back(typed(in_.name("%"))); });
    const bool precise = in_.accept("precise");
    const std::optional<Op> op = opNamed(in_.word());
    if (!op || *op == Op::Const || *op == Op::Global || *op == Op::Poison) in_.fail("there is no such operation");
    const uint64_t imm = *op == Op::Var && !results.empty() ? variable(results[0]) : immediate(*op);
    const std::vector<Value> operands = values();
    if (in_.peek() == '{' || in_.peek() == '(') return region(*op, operands, imm, results);
    build_->precise = precise;
    const Value made = build_->append(*op, results.empty() ? kVoid : results[0].type, operands, imm);
    build_->precise = false;
    if (!results.empty()) values_[results[0].name.written] = made;
  }

  void region(Op op, Values operands, uint64_t imm, const std::vector<Definition>& results) {
    const BlockId first = block(op == Op::Scope ? std::optional(imm) : std::nullopt);
    BlockId second;
    if (in_.accept("else")) {
      second = block();
    } else if (op == Op::If) {
      build_->open();
      second = build_->close();
    }
    const Value made = build_->appendRegion(op, operands, first, second, op == Op::Scope ? 0 : imm);
    if (results.size() != build_->body().resultCount(made)) in_.fail("the count of results is wrong");
    for (size_t i = 0; i < results.size(); ++i) values_[results[i].name.written] = Body::result(made, i);
  }

  uint64_t variable(const Definition& it) {
    if (it.name.isNumber()) return VariableId().index;
    return module_.variables.add({it.name.plain, module_.types[it.type].element}).index;
  }

  uint64_t immediate(Op op) {
    switch (op) {
      case Op::Scope: in_.expect("^"); return in_.count();
      case Op::Exit: return find(scopes_, "^").index;
      case Op::Call:
      case Op::CallForward: return find(functions_, "@").index;
      case Op::CallBackward: {
        const uint64_t flag = in_.accept("with_value") ? kGivesValue : in_.accept("with_body") ? kRunsBody : 0;
        return flag | find(functions_, "@").index;
      }
      case Op::Print: module_.strings.push_back(in_.string()); return module_.strings.size() - 1;
      case Op::Loop: {
        LoopHints hints;
        in_.accept(spelling::kUnrolls, hints.unroll);
        if (in_.accept("max_iters")) hints.maxIters = in_.count();
        return hints.pack();
      }
      default: return in_.accept("#") ? in_.toNumber<uint64_t>(in_.word()) : 0;
    }
  }

  Scanner in_;
  Module module_;
  Named<TypeId> structs_;
  Named<FunctionId> functions_;
  Named<GlobalId> globals_;

  std::optional<Builder> build_;
  Named<Value> values_;
  Named<BlockId> scopes_;
};

}  // namespace

Module parse(std::string_view text) { return Parser(text).run(); }

}  // namespace ombre::ir
