//! push 2.0 0.0 3.0 4.0
//! set doubled = 1
//! set width = 3
//! buffer result zeros 4
//! expect result = 20.5 24.5 28.5 0

[SpecializationConstant] const bool doubled = false;
[[vk::constant_id(0)]] const int width = 1;
[SpecializationConstant] const float untouched = 0.5;

[numthreads(width, 1, 1)]
void computeMain(uint id : SV_DispatchThreadID, uniform float rate, uniform RWStructuredBuffer<float> result, uniform float2 ends)
{
    result[id] = (rate * (ends.x + id) + ends.y) * (doubled ? 2 : 1) + untouched;
}
