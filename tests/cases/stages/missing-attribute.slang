struct Vertex { float4 position : SV_Position; }

[shader("geometry")]
void computeMain(point Vertex one[1], inout PointStream<Vertex> stream) { stream.Append(one[0]); } //! error needs [maxvertexcount
