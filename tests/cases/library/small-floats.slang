// Ties go to even, and E4M3 has no infinity. The smallest E4M3 is 2^-9, and the largest 448.
//! tolerance 0 0
//! buffer input:int = 0 1 2 3 4 5 6 7
//! buffer result zeros 13
//! expect result = 16448 256 260 196 16 448 1 2 12 1 3 5 6
StructuredBuffer<int> input;
RWStructuredBuffer<float> result;
static int count = 0;
void put(float value) { result[count++] = value; }

uint bitsOf<Small>(Small small) { return reinterpret<uint>(small); }

[numthreads(1, 1, 1)]
void computeMain()
{
    let one = float(input[1]);
    put(bitsOf(BFloat16(3 * one)));
    put(256 * float(BFloat16(one + 1.0 / 256)));
    put(256 * float(BFloat16(one + 3.0 / 256)));
    put(bitsOf(FloatE4M3(-3 * one)));
    put(float(FloatE4M3(17 * one)));
    put(float(FloatE4M3(460 * one)));
    put(isnan(float(FloatE4M3(500 * one))));
    put(512 * float(FloatE4M3(0.004 * one)));
    put(float(FloatE5M2(11 * one)));
    put(isinf(float(FloatE5M2(7e4 * one))));
    let four = float4(bit_cast<vector<FloatE4M3, 4>>(0x48444038 * input[1]));
    put(four.z);
    put(half2(vector<BFloat16, 2>(float2(one, 5))).y);
    put(float(vector<FloatE5M2, 2>(FloatE5M2(one), FloatE5M2(6)).y));
}
