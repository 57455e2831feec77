#include <doctest/doctest.h>

#include <cstring>

#include "support/device.h"
#include "support/workspace.h"

namespace ombre {
namespace {

constexpr const char* kSlopes = R"(
uniform float2x2 turn;
RWStructuredBuffer<float> data;

[Differentiable] float power(float x) {
  float product = 1;
  [MaxIters(8)] for (int i = 0; i < int(turn[1][0]); i++) product *= x;
  return product;
}

[shader("compute")] [numthreads(2, 1, 1)] void slopes(uint id : SV_DispatchThreadID) {
  var x = diffPair(data[id]);
  bwd_diff(power)(x, turn[0][1]);
  data[id] = x.d;
}
)";
constexpr const char* kSecond = "[shader(\"compute\")] [numthreads(1, 1, 1)] void clear() { data[0] = 0; }\n";

struct Shell : test::Workspace {
  Shell() {
    write("one.slang", kSlopes);
    write("two.slang", std::string(kSlopes) + kSecond);
  }

  std::string output(const std::string& command) const {
    const Outcome done = run(command);
    REQUIRE_MESSAGE(done.status == 0, done.err);
    return done.out;
  }
  bool prints(const std::string& command, std::string_view text) const {
    return output(command).find(text) != std::string::npos;
  }

  void checkRefused(const std::string& command, std::string_view reason) const {
    const Outcome done = run(command);
    CHECK_MESSAGE(done.status == 1, command);
    CHECK_MESSAGE(done.err.find(reason) != std::string::npos, done.err);
  }

  /// The slopes of 10 x^3 at 2 and 3.
  void checkSlopes(const std::string& file) const {
    Compilation compiled = test::compileOrThrow({"one.slang", kSlopes});
    const std::string bytes = read(file);
    compiled.spirv.resize(bytes.size() / sizeof(uint32_t));
    std::memcpy(compiled.spirv.data(), bytes.data(), bytes.size());
    const Buffer data(test::device(), std::vector<float>{2, 3});
    Arguments arguments({test::device(), compiled});
    Batch(test::device()).dispatch(arguments.set("data", data).set("turn", {0, 10, 3, 0}), {}).submit();
    CHECK(data.read<float>() == std::vector<float>{120, 270});
  }
};

}  // namespace

TEST_CASE_FIXTURE(Shell, "slangc's usual flags give a module that runs") {
  for (const std::string flags :
       {"-target spirv -entry slopes -stage compute", "-profile spirv_1_5 -capability spvGroupNonUniform -O3",
        "-g2 -fp-mode precise -Wno-39001", "-spirv-opt"}) {
    CHECK(output("ombrec one.slang -o out.spv " + flags).empty());
    checkSlopes("out.spv");
  }
}

TEST_CASE_FIXTURE(Shell, "GLSL compiles back and runs") {
  output("ombrec one.slang -o out.comp && glslangValidator --target-env vulkan1.2 out.comp -o out.spv");
  checkSlopes("out.spv");
}

TEST_CASE_FIXTURE(Shell, "the target comes from -target or from the output's name") {
  CHECK(prints("ombrec one.slang -target spirv-asm", "OpEntryPoint GLCompute %slopes \"main\""));
  CHECK(prints("ombrec one.slang -o a.hlsl && cat a.hlsl", "[numthreads(2, 1, 1)]"));
  write("adds.slang", "RWStructuredBuffer<Atomic<float>> sums; [numthreads(8, 1, 1)] void add() { sums[0].add(2); }");
  CHECK(prints("ombrec adds.slang -o a.hlsl && cat a.hlsl", "InterlockedCompareExchange"));
  write("shared.slang", "groupshared Atomic<float> sum; [numthreads(8, 1, 1)] void add() { sum.add(2); }");
  CHECK(prints("ombrec shared.slang -o b.hlsl && cat b.hlsl", "InterlockedCompareExchange"));
  CHECK(prints("ombrec one.slang -o a.metal && cat a.metal", "kernel void"));
  CHECK(prints("ombrec one.slang -target glsl -o a.txt -target spirv -o b.bin && cat a.txt", "local_size_x = 2"));
  checkSlopes("b.bin");
  checkRefused("ombrec one.slang -o a.bin", "add -target spirv");
}

TEST_CASE_FIXTURE(Shell, "entry points share a module under their own names, or have one each") {
  CHECK(prints("ombrec two.slang -target spirv-asm", "%clear \"clear\""));
  CHECK(prints("ombrec one.slang -target spirv-asm -fvk-use-entrypoint-name", "%slopes \"slopes\""));
  CHECK(prints("ombrec two.slang -entry clear -o a.spv-asm -entry slopes -o b.spv-asm && cat a.spv-asm",
               "%clear \"main\""));
  CHECK(read("b.spv-asm").find("%clear") == std::string::npos);
  checkRefused("ombrec two.slang -target glsl", "one entry point");
  output("ombrec one.slang -entry slopes -entry slopes -validate-ir");
  write("twins.slang", "[shader(\"compute\")] void main() {} [shader(\"compute\")] void main(uniform int n) {}");
  checkRefused("ombrec twins.slang", "two entry points are called `main`");
  write("sized.slang", "[numthreads(7, 1, 1)] void kernel() {}");
  CHECK(output("ombrec sized.slang -target spirv-asm").find("LocalSize 7 1 1") != std::string::npos);
  write("none.slang", "float f() { return 1; }");
  CHECK(output("ombrec none.slang").empty());
  checkRefused("ombrec none.slang -o a.spv", "there is no entry point");
}

TEST_CASE_FIXTURE(Shell, "a generic entry point is specialised") {
  write("generic.slang", "[numthreads(N, 1, 1)] void fill<T : IFloat, let N : int>(uniform T* to) { *to = T(N); }");
  CHECK(prints("ombrec generic.slang -entry fill -specialize half -specialize 7 -target spirv-asm", "%half 0x1.cp+2"));
}

TEST_CASE_FIXTURE(Shell, "macros, search paths and dependencies") {
  output("mkdir 'my $lib' && echo 'static const int size = SIZE;' > 'my $lib/size.slangh'");
  write("main.slang", "#include \"size.slangh\"\n[numthreads(size, ON, 1)] void main() {}");
  CHECK(prints("ombrec main.slang -E -I'my $lib' -DSIZE=4+1", "size = 4+1"));
  CHECK(prints("ombrec -I 'my $lib' -D SIZE=5 -DON -stage compute -reflection-json - -- main.slang",
               "\"threadGroupSize\""));
  output("ombrec main.slang -I'my $lib' -DSIZE=5 -DON -entry main -o a.spv -depfile a.d");
  const std::string folder = std::filesystem::canonical(path());
  CHECK(read("a.d") == "a.spv: " + folder + "/main.slang " + folder + "/my\\ $$lib/size.slangh\n");
  output("cat one.slang | ombrec -lang slang - -o piped.spv");
  checkSlopes("piped.spv");
}

TEST_CASE_FIXTURE(Shell, "what is wrong with a command is named") {
  checkRefused("ombrec one.slang -entyr slopes", "no flag `-entyr`; did you mean `-entry`?");
  checkRefused("ombrec one.slang -targ spirv", "no flag `-targ`");
  checkRefused("ombrec one.slang -target spriv", "did you mean `spirv`?");
  checkRefused("ombrec one.slang -target cuda", "`cuda` is not supported");
  checkRefused("ombrec one.slang -stage node", "miss or callable, not `node`");
  checkRefused("ombrec one.slang -entry slopes -profile vs_6_0", "vertex shader");
  checkRefused("ombrec one.slang -emit-ir", "-emit-ir is not supported");
  checkRefused("ombrec one.slang -O7", "not `7`");
  checkRefused("ombrec one.slang -o", "-o must be followed by FILE");
  checkRefused("ombrec one.slang -fvk-t-shift 1", "must be followed by N SPACE");
  checkRefused("ombrec one.slang -fvk-t-shift -1 0", "not `-1`");
  checkRefused("ombrec absent.slang", "there is no file `absent.slang`");
  checkRefused("ombrec", "there is no input file");
  CHECK(prints("ombrec -h", "-reflection-json FILE"));
  CHECK(prints("ombrec -v", "ombrec "));
}

TEST_CASE_FIXTURE(Shell, "a failure leaves every file as it was") {
  write("bad.slang", "void f() { missing(); }");
  write("out.spv", "precious");
  checkRefused("ombrec bad.slang -o out.spv -reflection-json out.json", "bad.slang:1:12: error:");
  checkRefused("ombrec one.slang -o out.spv -reflection-json nowhere/out.json", "no such folder");
  checkRefused("ombrec one.slang -target spirv -o ./one.slang", "is also an input");
  checkRefused("ulimit -f 1; ombrec one.slang -o out.spv", "cannot write `out.spv`");
  checkRefused("ombrec one.slang -target spirv -o /dev/full", "cannot write `/dev/full`");
  checkRefused("ombrec one.slang -o out.spv -depfile /dev/full", "cannot write `/dev/full`");
  checkRefused("ombrec one.slang -o out.spv -depfile out.spv", "two outputs are called `out.spv`");
  // There is room for the module, and none for the listing that follows it.
  const size_t size = output("ombrec one.slang -target spirv").size();
  checkRefused("prlimit --fsize=" + std::to_string(size) + " ombrec one.slang -o out.spv -o out.spv-asm",
               "cannot write `out.spv-asm`");
  CHECK(read("out.spv") == "precious");
  CHECK(read("one.slang") == kSlopes);
  CHECK(output("LC_ALL=C ls -A") == ".err\n.out\nbad.slang\none.slang\nout.spv\ntwo.slang\n");
}

TEST_CASE_FIXTURE(Shell, "a link to the output stays a link") {
  output("touch real.spv && ln -s real.spv link.spv && ombrec one.slang -o link.spv && test -L link.spv");
  checkSlopes("real.spv");
  output("rm real.spv && ombrec one.slang -o link.spv && test -L link.spv");
  checkSlopes("real.spv");
}

TEST_CASE_FIXTURE(Shell, "a header that is also reached through a link is included once") {
  write("once.h", "#pragma once\nword");
  write("twice.slang", "#include \"once.h\"\n#include \"here/once.h\"\n");
  CHECK(output("ln -s . here && ombrec twice.slang -E") == "word\n");
}

TEST_CASE_FIXTURE(Shell, "a file that the shell has opened is added to") {
  CHECK(output("echo before; ombrec one.slang -reflection-json /dev/stdout").starts_with("before\n{"));
}

TEST_CASE_FIXTURE(Shell, "an interrupt leaves the old files or the new, and no others") {
  write("out.spv", "old");
  output("mkfifo pipe; ombrec one.slang -o out.spv -reflection-json pipe & sleep 0.2; kill $!; wait; rm pipe");
  CHECK(read("out.spv") == "old");
  CHECK(output("LC_ALL=C ls -A") == ".err\n.out\none.slang\nout.spv\ntwo.slang\n");
}

TEST_CASE_FIXTURE(Shell, "files as people save them give the same bytes") {
  const std::string clean = output("ombrec one.slang -target spirv");
  for (const std::string filter :
       {"cat", "sed 's/^/\\xEF\\xBB\\xBF/'", "sed '1s/^/\\xEF\\xBB\\xBF/; s/$/\\r/'", "tr '\\n' '\\r'", "tr ' ' '\\t'",
        "head -c -1", "sed 's|$| // \u00e9 \u6f22\u5b57|'"}) {
    const std::string saved =
        "mkdir -p '\u043c\u043e\u0439 lib' && " + filter + " <one.slang >'\u043c\u043e\u0439 lib/a b.slang' && ";
    write("main.slang", "#include \"\u043c\u043e\u0439 lib\\a b.slang\"");
    CHECK_MESSAGE(output(saved + "ombrec main.slang -target spirv") == clean, filter);
  }
  output("iconv -t UTF-16 one.slang >wide.slang; ombrec wide.slang -o wide.spv");
  checkSlopes("wide.spv");
  checkRefused("iconv -t UTF-32 one.slang >wide.slang; ombrec wide.slang", "UTF-32");
}

TEST_CASE_FIXTURE(Shell, "reports go to standard error") {
  CHECK(prints("ombrec one.slang -o a.spv -dump-ir 2>&1 >/dev/null", "// After lower"));
  CHECK(prints("ombrec one.slang -o a.spv -report-checkpoint-intermediates 2>&1 >/dev/null", "power"));
}

}  // namespace ombre
