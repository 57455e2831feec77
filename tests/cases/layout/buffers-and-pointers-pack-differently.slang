// The same struct takes 12 floats in a structured buffer, and 7 behind a pointer or under the scalar layout.
//! buffer padded = 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32 33 34 35 36 37 38 39
//! buffer packed = 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32 33 34 35 36 37 38 39
//! buffer pointed = 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32 33 34 35 36 37 38 39
//! buffer result zeros 9
//! expect result = 17 21 48 9 13 28 9 13 28

struct Item { float first; float3 middle; float tail[3]; }

StructuredBuffer<Item> padded;
StructuredBuffer<Item, ScalarDataLayout> packed;
uniform Item* pointed;
RWStructuredBuffer<float> result;

[numthreads(1, 1, 1)]
void computeMain(uint id : SV_DispatchThreadID)
{
    uint count, stride;
    padded.GetDimensions(count, stride);
    result[0] = padded[id + 1].middle.y;
    result[1] = padded[1].tail[id + 2];
    result[2] = stride;
    packed.GetDimensions(count, stride);
    result[3] = packed[id + 1].middle.y;
    result[4] = packed[1].tail[id + 2];
    result[5] = stride;
    result[6] = pointed[id + 1].middle.y;
    result[7] = (pointed + 2 - (id + 1)).tail[id + 2];
    result[8] = uint64_t(pointed + 1) - uint64_t(pointed);
}
