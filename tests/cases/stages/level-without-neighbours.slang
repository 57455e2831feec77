// A vertex has no neighbours to choose a level of detail by.
Sampler2D heights;

[shader("vertex")]
float4 computeMain(float2 at : POSITION) : SV_Position { return heights.Sample(at); } //! error fragment
