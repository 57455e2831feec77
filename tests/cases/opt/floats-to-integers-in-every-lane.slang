// Each lane's float is rounded toward zero, from the smallest to the largest that fit.
//! buffer input = 0 -0.0 1e-40 0.99999994 -0.99999994 1 -1 1.5 -2.75 8388607.5 -8388607.5 16777218 2147483520 -2147483648 255.9 3e-10
//! buffer large = 0 0.5 1 1.9 2147483520 2147483648 3000000000 4294967040 8388607.5 16777218 65535.9 65536 1e-40 -0.5 7 31.999
//! buffer signs:int zeros 16
//! buffer sizes:uint zeros 16
//! expect signs:int = 0 0 0 0 0 1 -1 1 -2 8388607 -8388607 16777218 2147483520 -2147483648 255 0
//! expect sizes:uint = 0 0 1 1 2147483520 2147483648 3000000000 4294967040 8388607 16777218 65535 65536 0 0 7 31
StructuredBuffer<float> input;
StructuredBuffer<float> large;
RWStructuredBuffer<int> signs;
RWStructuredBuffer<uint> sizes;

[shader("compute")] [numthreads(16, 1, 1)]
void computeMain(uint t: SV_DispatchThreadID)
{
    signs[t] = int(input[t]);
    sizes[t] = uint(large[t]);
}
