// The matrix takes four locations.
[shader("vertex")]
float4 computeMain([[vk::location(0)]] float4x4 m, [[vk::location(3)]] float4 v) : SV_Position //! error share a location
{
    return mul(m, v);
}
