[shader("vertex")]
float4 computeMain(bool front : SV_IsFrontFace) : SV_Position { return front; } //! error only a fragment shader can
