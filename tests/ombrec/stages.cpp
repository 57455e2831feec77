// What the stages and handles look like from outside. tests/stages draws with them.

#include <doctest/doctest.h>

#include "support/workspace.h"

namespace ombre::test {
namespace {

TEST_CASE_FIXTURE(Workspace, "a program's own getDescriptorFromHandle decides where handles lead") {
  write("a.slang", R"(
      [vk::binding(7, 5)] __DynamicResource everything[];
      export T getDescriptorFromHandle<T : IOpaqueDescriptor>(DescriptorHandle<T> handle) {
        return everything[uint2(handle).y].asOpaqueDescriptor<T>();
      }
      [shader("fragment")] float4 main(nointerpolation uint2 bits : BITS) : SV_Target {
        return Texture2D.Handle(bits)[0];
      })");
  replay(R"($ ombrec a.slang -target spirv-asm | grep -oE '(DescriptorSet|Binding) [0-9]+'
DescriptorSet 5
Binding 7
)");
}

TEST_CASE_FIXTURE(Workspace, "a fragment reads its quad by the operations that helper lanes join") {
  write("a.slang", R"(
      [shader("fragment")] float main(float x : X) : SV_Target {
        return QuadReadAcrossY(x) + QuadReadLaneAt(x, 0) + QuadReadLaneAt(x, 3) + WaveShuffle(x, WaveGetLaneIndex() ^ 4);
      })");
  replay(R"($ ombrec a.slang -target spirv-asm | grep -o 'OpGroupNonUniform[A-Za-z]*'
OpGroupNonUniformQuadSwap
OpGroupNonUniformQuadBroadcast
OpGroupNonUniformQuadBroadcast
OpGroupNonUniformShuffle
)");
}

TEST_CASE_FIXTURE(Workspace, "pointers need 64-bit integers only as text") {
  write("a.slang", R"(
      struct Node { Node* next; float value; }
      uniform Node* head;
      [numthreads(1, 1, 1)] void main(uint i : SV_GroupIndex) {
        for (Node* each = head[i].next; each; each = each->next) head->value += each->value;
      })");
  CHECK(run("ombrec a.slang -target spirv-asm").out.find("Int64") == std::string::npos);
  CHECK(run("ombrec a.slang -target glsl").out.find("uint64_t") != std::string::npos);
}

TEST_CASE_FIXTURE(Workspace, "reflection gives the locations of a stage, and a flag gives the stage") {
  write("a.slang", R"(
      struct Vertex { float3x4 frame : FRAME; double4 far : FAR; float2 uv : TEXCOORD3; }
      float4 main(Vertex v, uint i : SV_VulkanVertexID) : SV_Position { return v.frame[i] + v.uv.x; })");
  replay(
      R"($ ombrec a.slang -stage vertex -target spirv-asm -reflection-json a.json | grep -oE 'EntryPoint \w+|Location 6'
EntryPoint Vertex
Location 6
$ grep -A 4 '"index": 6' a.json | grep -oE '"semantic.*[^,]'
"semanticName": "TEXCOORD"
"semanticIndex": 3
)");
}

}  // namespace
}  // namespace ombre::test
