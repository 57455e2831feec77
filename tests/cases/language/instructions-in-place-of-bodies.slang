// A function may name an instruction of SPIR-V, or one of slangc's, in place of a body.
//! buffer input:int = 0 1 2 3 4 5 6 7
//! buffer result zeros 5
//! expect result = 5 2 0 1 1.5
StructuredBuffer<int> input;
RWStructuredBuffer<float> result;
static int count = 0;
void put(float value) { result[count++] = value; }

[[vk::spirv_instruction(128)]] uint sum(uint a, uint b);
[[vk::spirv_instruction(4, "GLSL.std.450")]] float size(float a);
__intrinsic_op(cmpGT) vector<bool, N> above<T, let N : int>(vector<T, N> a, vector<T, N> b);
__intrinsic_op(bitCast) float fromBits(uint bits);
__intrinsic_op(somethingElse) float unreached(float a);

[numthreads(1, 1, 1)]
void computeMain()
{
    put(sum(input[2], 3));
    put(size(-input[2]));
    let higher = above(int2(input[1], input[5]), int2(3));
    put(higher.x);
    put(higher.y);
    put(fromBits(0x3fc00000 + input[0]));
}
