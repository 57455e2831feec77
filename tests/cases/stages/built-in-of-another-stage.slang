// A built-in function is refused in a stage that lacks it.
[shader("vertex")]
float4 computeMain() : SV_Position { return float4(WorldRayOrigin(), 1); } //! error closesthit
