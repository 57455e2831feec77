struct Vertex { [[vk::location(2)]] float2 uv; float3 normal; }

[shader("fragment")]
float4 computeMain(Vertex v) : SV_Target { return v.uv.x + v.normal.x; } //! error or none of them
