struct Vertex { float4 position : SV_Position; Texture2D albedo; }
Texture2D albedo;

[shader("vertex")]
Vertex computeMain() { return {float4(0), albedo}; } //! error cannot pass between stages
