[[vk::binding(1)]] RWStructuredBuffer<float> numbers;
[[vk::binding(1)]] RWStructuredBuffer<uint> bits; //! warning shares binding 1

[numthreads(1, 1, 1)]
void computeMain() { numbers[0] = bits[1]; }
